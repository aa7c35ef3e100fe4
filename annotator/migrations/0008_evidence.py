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
    ]
