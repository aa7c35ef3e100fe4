from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0010_archives_by_task"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["study", "id"], name="reports_in_order"),
        ),
    ]
