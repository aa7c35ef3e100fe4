import django.db.models.deletion
from django.db import migrations, models

import annotator.tasks.base


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0009_several_codes"),
    ]

    operations = [
        migrations.AddField(
            model_name="archivecoding",
            name="task",
            field=models.CharField(choices=annotator.tasks.base.task_choices, default="codes", max_length=20),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="trends",
            name="task",
            field=models.CharField(choices=annotator.tasks.base.task_choices, default="codes", max_length=20),
            preserve_default=False,
        ),
        migrations.AlterField(
            model_name="archivecoding",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.study",
            ),
        ),
        migrations.AlterField(
            model_name="trends",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="archivecoding",
            constraint=models.UniqueConstraint(fields=("study", "task"), name="one_archive_coding_per_task"),
        ),
        migrations.AddConstraint(
            model_name="trends",
            constraint=models.UniqueConstraint(fields=("study", "task"), name="one_trends_per_task"),
        ),
    ]
