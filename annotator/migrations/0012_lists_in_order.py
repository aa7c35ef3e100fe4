from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0011_reports_in_order"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(fields=["study", "id"], name="answers_in_order"),
        ),
        migrations.AddIndex(
            model_name="completenessnote",
            index=models.Index(fields=["study", "id"], name="notes_in_order"),
        ),
        migrations.AddIndex(
            model_name="reference",
            index=models.Index(fields=["study", "id"], name="references_in_order"),
        ),
        migrations.AddIndex(
            model_name="trendtable",
            index=models.Index(fields=["trends", "by", "axis"], name="tables_by_grouping"),
        ),
    ]
