from collections.abc import Iterable, Sequence
from typing import Any

from django.db import models
from django.utils import timezone

from annotator.models.studies import Task
from classifier.document import Link


class State(models.TextChoices):
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SKIPPED = "skipped"


def as_links(stored: Iterable[Sequence[int]]) -> set[Link]:
    return {(link[0], link[1]) for link in stored}


def as_stored(links: Iterable[Sequence[int]]) -> list[list[int]]:
    return sorted([link[0], link[1]] for link in links)


class Annotation(models.Model):
    """One annotator's answer to one task on one report.

    Submitted with no links means that nothing is related; submitted with no code, that it cannot be coded.
    """

    study = models.ForeignKey("Study", models.CASCADE, related_name="annotations", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="annotations", db_index=False)
    annotator = models.ForeignKey("Member", models.RESTRICT, related_name="annotations", db_index=False)
    task = models.CharField(max_length=5, choices=Task)
    adjudicated = models.BooleanField(default=False)
    practice = models.BooleanField(default=False)
    sample = models.ForeignKey("Sample", models.SET_NULL, null=True, related_name="annotations")
    batch = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="annotations")
    state = models.CharField(max_length=9, choices=State, default=State.DRAFT)
    # The revision of the split that `links` and `suggested` index.
    revision = models.PositiveIntegerField(default=1)
    links = models.JSONField(default=list)
    code = models.CharField(max_length=64, blank=True)
    code_as_typed = models.CharField(max_length=255, blank=True)
    other_codes = models.JSONField(default=list)
    # What was on screen, in the form of Suggestion.data. It is fixed when the report is first opened.
    assisted = models.BooleanField(default=False)
    suggested = models.JSONField(null=True)
    suggested_by = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    # The state, links and code as they stood before the first revision (`independence.is_revision`).
    independent = models.JSONField(null=True)
    # The conclusion sentences that the reader has had active.
    visited = models.JSONField(default=list)
    seconds = models.FloatField(default=0)
    note = models.TextField(blank=True)
    skip_reason = models.CharField(max_length=200, blank=True)
    # Why the answer came back to its reader, until it is submitted again.
    returned = models.CharField(max_length=200, blank=True)
    guideline_version = models.PositiveIntegerField(null=True)
    # Counts the changes to the answer, so that a page can tell that it is out of date.
    version = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(default=timezone.now)
    # When it last stopped being a draft. Corrections leave it alone, so that going back keeps its order.
    finished_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["report", "task", "annotator", "adjudicated"], name="one_answer_per_annotator"
            )
        ]
        indexes = [
            models.Index(fields=["study", "task"], name="answers_of_study"),
            models.Index(fields=["annotator", "task", "finished_at"], name="answers_by_recency"),
        ]

    @property
    def link_set(self) -> set[Link]:
        return as_links(self.links)

    @property
    def suggested_links(self) -> set[Link]:
        return as_links((self.suggested or {}).get("links", ()))

    @property
    def standing(self) -> dict[str, Any]:
        """The answer as it is now, in the form of `independent`."""
        return {"state": self.state, "links": self.links, "code": self.code}

    @property
    def revised(self) -> bool:
        """Whether agreement counts something other than the answer as it is now."""
        return self.independent not in (None, self.standing)

    @property
    def too_late(self) -> bool:
        """Whether it had not been submitted when it stopped being independent, and so counts in no agreement."""
        return self.independent is not None and self.independent["state"] != State.SUBMITTED

    @property
    def in_closed_sample(self) -> bool:
        return self.sample is not None and self.sample.closed_at is not None

    @property
    def uncodable(self) -> bool:
        return self.task == Task.CODES and self.state == State.SUBMITTED and not self.code


class Exposure(models.Model):
    """Someone has been able to see another's answer to a report, even if it is hidden from them again."""

    annotator = models.ForeignKey("Member", models.CASCADE, related_name="exposures", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="exposures")
    task = models.CharField(max_length=5, choices=Task)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "task", "report"], name="one_exposure_per_report")
        ]


class SuggestionSeen(models.Model):
    """Someone has read a report with its suggestions outside their queue, and so can no longer answer it blind."""

    annotator = models.ForeignKey("Member", models.CASCADE, related_name="suggestions_seen", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="suggestions_seen")
    task = models.CharField(max_length=5, choices=Task)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["annotator", "task", "report"], name="one_suggestion_seen_per_report"
            )
        ]


class Reference(models.Model):
    """The answer that models train and are scored on. `actions.references` derives it from the annotations."""

    class Source(models.TextChoices):
        ADJUDICATED = "adjudicated", "Adjudicated"
        DESIGNATED = "designated", "Designated annotator"
        MAJORITY = "majority", "Majority of the readers"
        SINGLE = "single", "The only reader"
        LEGACY = "legacy", "Imported code"

    study = models.ForeignKey("Study", models.CASCADE, related_name="references", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="references", db_index=False)
    task = models.CharField(max_length=5, choices=Task)
    source = models.CharField(max_length=11, choices=Source)
    links = models.JSONField(default=list)
    # Blank for a report that cannot be coded.
    code = models.CharField(max_length=64, blank=True)
    assisted = models.BooleanField(default=False)
    model_labelled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "task"], name="one_reference_per_task")]
        indexes = [models.Index(fields=["study", "task", "code"], name="references_by_code")]

    @property
    def link_set(self) -> set[Link]:
        return as_links(self.links)


class Dispute(models.Model):
    """How far the readers of a report differ, from 0 (unanimous) to 1, once all have finished."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="disputes", db_index=False)
    report = models.ForeignKey("Report", models.CASCADE, related_name="disputes", db_index=False)
    task = models.CharField(max_length=5, choices=Task)
    score = models.FloatField()
    answers = models.PositiveSmallIntegerField()
    settled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "task"], name="one_dispute_per_task")]
        indexes = [models.Index(fields=["study", "task", "-score"], name="most_disputed_first")]
