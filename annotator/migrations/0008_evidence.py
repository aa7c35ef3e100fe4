from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0007_false_alarms"),
    ]

    operations = [
        migrations.AddField(
            model_name="annotation",
            name="evidence",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="reference",
            name="source",
            field=models.CharField(
                choices=[
                    ("adjudicated", "Adjudicated"),
                    ("designated", "Designated annotator"),
                    ("majority", "Majority of the readers"),
                    ("single", "The only reader"),
                    ("legacy", "Imported with the report"),
                ],
                max_length=11,
            ),
        ),
    ]
