from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotator", "0006_events_as_kinds")]

    operations = [
        migrations.AddField(
            model_name="completenessnote", name="false_alarm", field=models.BooleanField(default=False)
        ),
    ]
