"""The machine's labels of an archive, and how often they are right."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from annotator.features.archive.labellers import LABELLERS
from annotator.features.archive.labellers.base import Case, Outcome
from annotator.models import (
    Annotation,
    Member,
    ModelVersion,
    Reference,
    Report,
    Sample,
    SampleReport,
    State,
    Study,
    Suggestion,
)
from annotator.models.archive import ArchiveCoding, Audit
from annotator.queries import blinding, people
from annotator.queries.answers import independent_answers
from annotator.tasks.base import TASKS
from annotator.tasks.codes import CODES
from classifier.codes.reliability import THRESHOLDS, reliability
from classifier.metrics import wilson

MOST_SCORED = 20_000
ENOUGH_UNASSISTED = 20


def coding_of(study: Study, task: str = CODES) -> ArchiveCoding | None:
    return ArchiveCoding.objects.filter(study=study, task=task).select_related("version", "review").first()


def audits_of(study: Study, task: str) -> QuerySet[Audit]:
    """The latest first."""
    return (
        Audit.objects.filter(sample__study=study, sample__task=task)
        .select_related("sample__study")
        .order_by("-pk")
    )


def possible_reviewers(study: Study) -> list[Member]:
    return list(people.possible_readers(study).exclude(user=None))


def _reference(task: str, report: str) -> QuerySet[Reference]:
    return Reference.objects.filter(report=OuterRef(report), task=task)


def uncoded_reports(study: Study, task: str) -> QuerySet[Report]:
    return study.reports.filter(~Exists(_reference(task, "pk")))


def still_to_code(version: ModelVersion) -> QuerySet[Report]:
    """The uncoded reports that `version` has said nothing of yet."""
    stored = Suggestion.objects.filter(version=version, report=OuterRef("pk"))
    return uncoded_reports(version.study, version.task).filter(~Exists(stored))


def waiting_count(member: Member, task: str) -> int:
    """How many reports there are to code, less those whose answers the member may not know of."""
    return uncoded_reports(member.study, task).filter(blinding.nothing_blinded(member, task, "pk")).count()


def machine_codes(version: ModelVersion) -> QuerySet[Suggestion]:
    """The version's codes for the reports that have no reference and are in no open blind sample."""
    coded = version.suggestions.filter(LABELLERS[version.task].answered())
    return coded.filter(
        ~Exists(_reference(version.task, "report")), ~blinding.suggestions_blinded(version.task)
    )


def in_no_sample(version: ModelVersion) -> QuerySet[Suggestion]:
    """The machine codes whose reports no open sample has given to a reader."""
    entries = SampleReport.objects.filter(
        report=OuterRef("report"), sample__task=version.task, sample__closed_at=None
    )
    return machine_codes(version).filter(~Exists(entries.exclude(sample__purpose=Sample.Purpose.PRACTICE)))


def to_review(coding: ArchiveCoding) -> QuerySet[Suggestion]:
    return in_no_sample(coding.version).filter(confidence__lt=coding.threshold or 0)


def to_release(coding: ArchiveCoding, readers: Sequence[Member]) -> QuerySet[SampleReport]:
    """What waits untouched in the review sample, though its code now stands or its reader is no longer one."""
    if coding.review is None or coding.review.closed_at:
        return SampleReport.objects.none()
    begun = Annotation.objects.filter(report=OuterRef("report"), sample=coding.review, version__gt=0)
    unsure = coding.version.suggestions.filter(
        report=OuterRef("report"), confidence__lt=coding.threshold or 0
    )
    dealt = coding.review.assignments.filter(report=OuterRef("report"), annotator__in=readers)
    return coding.review.entries.filter(~Exists(begun), ~Exists(unsure) | ~Exists(dealt))


def share(hits: int, reports: int) -> dict[str, Any] | None:
    if not reports:
        return None
    low, high = wilson(np.array(hits / reports), reports)
    return {"value": hits / reports, "low": float(low), "high": float(high)}


def _scored_cases(version: ModelVersion) -> tuple[list[Case], bool]:
    """Suggestions with the answers that people gave, and whether some of those were given with help.

    Reports that were picked by the model's confidence, for a review or an audit, are no fair sample and are left
    out. For the same reason one that was looked at as possibly miscoded counts with the code that it had before.
    """
    labeller = LABELLERS[version.task]
    picked = SampleReport.objects.filter(
        report=OuterRef("report"),
        sample__task=version.task,
        sample__purpose__in=[Sample.Purpose.REVIEW, Sample.Purpose.AUDIT],
    )
    rulings = Annotation.objects.filter(
        report=OuterRef("report"),
        task=version.task,
        adjudicated=True,
        state=State.SUBMITTED,
        suggested__isnull=False,
    )
    rows = (
        version.suggestions.filter(
            Exists(_reference(version.task, "report")),
            ~Exists(picked),
            ~blinding.suggestions_blinded(version.task),
        )
        .filter(labeller.answered())
        .exclude(basis=Suggestion.Basis.SEEN)
        .annotate(
            truth=Subquery(_reference(version.task, "report").values(TASKS[version.task].column)),
            assisted=Subquery(_reference(version.task, "report").values("assisted")),
            ruling=Subquery(rulings.order_by("pk").values("pk")[:1]),
        )
        # Labels are keyed hashes, so this order is as good as a random one.
        .order_by("report__label")
        .values_list("data", "confidence", "truth", "assisted", "ruling")
    )
    before = labeller.before_rulings(version.study)
    cases, unassisted = [], []
    for data, confidence, truth, assisted, ruling in rows[:MOST_SCORED]:
        answer, helped = before.get(ruling, (truth, assisted))
        cases.append(Case(data, confidence, answer))
        if not helped:
            unassisted.append(cases[-1])
    if len(unassisted) >= min(ENOUGH_UNASSISTED, len(cases)):
        return unassisted, False
    return cases, True


def _share_right(verdicts: Sequence[bool]) -> dict[str, Any] | None:
    return share(int(sum(verdicts)), len(verdicts))


def _accuracy(outcomes: Sequence[Outcome], part_names: Sequence[str]) -> dict[str, Any]:
    by_part = {name: [each.parts[name] for each in outcomes if name in each.parts] for name in part_names}
    parts = [{"name": name, "tested": len(own), "right": _share_right(own)} for name, own in by_part.items()]
    return {
        "right": _share_right([each.right for each in outcomes]),
        "exact": _share_right([each.exact for each in outcomes if each.exact is not None]),
        **({"parts": parts} if parts else {}),
    }


def forecast(version: ModelVersion) -> dict[str, Any]:
    """For each threshold, how often labels of that confidence were right."""
    labeller, (cases, assisted) = LABELLERS[version.task], _scored_cases(version)
    judged = zip(cases, labeller.outcomes(version.study, cases), strict=True)
    tested = [(case.confidence, outcome) for case, outcome in judged if outcome]
    part_names, choices = labeller.part_names(version.study), []
    for threshold in THRESHOLDS:
        above = [outcome for confidence, outcome in tested if confidence >= threshold]
        choices.append({"threshold": threshold, "tested": len(above), **_accuracy(above, part_names)})
    confidences = np.array([confidence for confidence, _ in tested])
    right = np.array([outcome.right for _, outcome in tested], bool)
    return {
        "tested": len(tested),
        "assisted": assisted,
        "choices": choices,
        "reliability": reliability(confidences, right),
    }


def seconds_per_report(study: Study, task: str) -> float | None:
    """The median time that the study's readers have lately taken over a report."""
    timed = study.annotations.filter(task=task, state=State.SUBMITTED, seconds__gt=0, sample__isnull=False)
    seconds = list(timed.order_by("-pk").values_list("seconds", flat=True)[:500])
    return float(np.median(seconds)) if len(seconds) >= 10 else None


def audit_result(audit: Audit) -> dict[str, Any]:
    """How often the audited machine codes were right, by the answers given blind. Ask once it is closed."""
    sample = audit.sample
    # Not the sample's readers of today: one who has left it keeps their answers.
    dealt = set(sample.assignments.values_list("report", "annotator"))
    reports = Report.objects.filter(sample_entries__sample=sample)
    answers = {
        answer.report_id: answer.value
        for answer in independent_answers(sample.study, sample.task, None, reports)
        if (answer.report_id, answer.annotator_id) in dealt and not answer.assisted
    }
    labeller = LABELLERS[sample.task]
    cases = [Case(audit.suggestions[str(pk)], audit.threshold, answer) for pk, answer in answers.items()]
    outcomes = [each for each in labeller.outcomes(sample.study, cases, audited=True) if each]
    return {"read": len(outcomes), **_accuracy(outcomes, labeller.part_names(sample.study))}


def progress_of(sample: Sample) -> dict[str, int]:
    states = Counter(sample.assignments.values_list("state", flat=True))
    return {
        "done": states[State.SUBMITTED],
        "skipped": states[State.SKIPPED],
        "total": max(sample.size, states.total()),
    }
