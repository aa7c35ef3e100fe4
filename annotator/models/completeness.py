from django.db import models


class CriticalTerms(models.Model):
    """A study's own list for one language. Without one, the default list applies."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="critical_terms", db_index=False)
    language = models.CharField(max_length=2)
    lines = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "language"], name="one_term_list_per_language")
        ]


class CompletenessNote(models.Model):
    """One entry of the completeness worklist."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="completeness_notes", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="completeness_notes")
    # The revision of the split that `finding` and `conclusion` index.
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=12)
    # The kind's place in classifier.checks.kinds.KINDS, which orders the worklist.
    urgency = models.PositiveSmallIntegerField()
    finding = models.PositiveIntegerField(null=True)
    conclusion = models.PositiveIntegerField(null=True)
    # Stored in English, and translated where it is shown.
    message = models.TextField()
    reviewed = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["study", "reviewed", "urgency", "report"], name="most_urgent_note_first")
        ]

    @property
    def key(self) -> tuple[object, ...]:
        """What a note has in common with the same note of a later check. Another term makes another note."""
        return self.report_id, self.revision, self.kind, self.finding, self.conclusion, self.message
