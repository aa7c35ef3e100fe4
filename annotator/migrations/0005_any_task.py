"""An answer's column no longer names a task, a task's name may be longer, and an event has a kind."""

from django.db import migrations, models

import annotator.tasks.base

WITH_A_TASK = (
    "annotation",
    "assignment",
    "dispute",
    "exposure",
    "modelversion",
    "queue",
    "reference",
    "sample",
    "suggestionseen",
    "withdrawal",
)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0004_later_versions")]

    operations = [
        migrations.RenameField("annotation", "links", "value"),
        migrations.RenameField("reference", "links", "value"),
        migrations.RenameField("event", "verb", "kind"),
        *(
            migrations.AlterField(
                model, "task", models.CharField(choices=annotator.tasks.base.task_choices, max_length=20)
            )
            for model in WITH_A_TASK
        ),
    ]
