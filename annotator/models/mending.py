from django.db import models


class SplitFlag(models.Model):
    """A reader's word that a report's sentences or sections came out wrong."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="split_flags")
    report = models.ForeignKey("Report", models.CASCADE, related_name="split_flags")
    reporter = models.ForeignKey("Member", models.SET_NULL, null=True, related_name="+")
    reason = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)


class EarlierAnswer(models.Model):
    """An answer as it stood on a split that has been mended since."""

    annotation = models.ForeignKey("Annotation", models.CASCADE, related_name="earlier")
    revision = models.PositiveIntegerField()
    fields = models.JSONField()
    # The annotation's version just after the mending. While it lasts, undoing the mending restores `fields`.
    version = models.PositiveIntegerField()
