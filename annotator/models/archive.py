from django.db import models

from annotator.models.studies import task_field


class ArchiveCoding(models.Model):
    """A study's reports that have no reference in a task, labelled by one model version.

    The machine codes are that version's suggestions. They never become answers or references.
    """

    study = models.ForeignKey("Study", models.CASCADE, related_name="+", db_index=False)
    task = task_field()
    version = models.ForeignKey("ModelVersion", models.RESTRICT, related_name="+")
    finished_at = models.DateTimeField()
    # How often codes were right at each threshold: see `forecast` in features/archive/queries.py.
    forecast = models.JSONField()
    # Codes of at least this confidence stand unreviewed. None stands until the lead has chosen.
    threshold = models.FloatField(null=True)
    review = models.ForeignKey("Sample", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "task"], name="one_archive_coding_per_task")]


class Audit(models.Model):
    """A blind sample drawn at random from the machine codes that stood."""

    sample = models.OneToOneField("Sample", models.CASCADE, related_name="+")
    model = models.CharField(max_length=40)
    threshold = models.FloatField()
    standing = models.PositiveIntegerField()
    # By report, a copy of its suggestion, so that the result outlives the model's file.
    suggestions = models.JSONField()
