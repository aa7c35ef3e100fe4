from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0008_evidence"),
    ]

    operations = [
        migrations.AlterField(
            model_name="annotation",
            name="code",
            field=models.CharField(blank=True, max_length=800),
        ),
        migrations.AlterField(
            model_name="reference",
            name="code",
            field=models.CharField(blank=True, max_length=800),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="code",
            field=models.CharField(blank=True, max_length=800),
        ),
    ]
