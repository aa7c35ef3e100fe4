"""The machine codes of an archive, and how often they are right."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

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
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.queries import takes_several
from classifier.codes import CodeSuggestion, Scheme, is_right
from classifier.codes.decision import is_exact
from classifier.codes.reliability import THRESHOLDS, reliability
from classifier.document import CONCLUSION, Document, Sentence
from classifier.metrics import wilson

MOST_SCORED = 20_000
ENOUGH_UNASSISTED = 20
_SECTION = Sentence._fields.index("section")

Case = tuple[CodeSuggestion, str]


class TextToCode(NamedTuple):
    report_id: int
    revision: int
    digest: str
    document: Document


def coding_of(study: Study) -> ArchiveCoding | None:
    return ArchiveCoding.objects.filter(study=study).select_related("version", "review").first()


def audits_of(study: Study) -> QuerySet[Audit]:
    """The latest first."""
    return Audit.objects.filter(sample__study=study).select_related("sample__study").order_by("-pk")


def possible_reviewers(study: Study) -> list[Member]:
    return list(people.possible_readers(study).exclude(user=None))


def _reference(report: str) -> QuerySet[Reference]:
    return Reference.objects.filter(report=OuterRef(report), task=CODES)


def uncoded_reports(study: Study) -> QuerySet[Report]:
    return study.reports.filter(~Exists(_reference("pk")))


def still_to_code(version: ModelVersion) -> QuerySet[Report]:
    """The uncoded reports that `version` has said nothing of yet."""
    stored = Suggestion.objects.filter(version=version, report=OuterRef("pk"))
    return uncoded_reports(version.study).filter(~Exists(stored))


def texts_to_code(version: ModelVersion, first: int, last: int) -> list[TextToCode]:
    """Those of `still_to_code` with a key from `first` to `last`. A range is much quicker to ask for than a list."""
    reports = still_to_code(version).filter(pk__range=(first, last))
    columns = ("pk", "revision", "digest", "text", "language", Cast("sentences", TextField()))
    rows = list(reports.values_list(*columns))
    # One call parses all the splits.
    splits = json.loads("[" + ",".join(row[-1] for row in rows) + "]")
    texts, several = [], takes_several(version.study)
    for (pk, revision, digest, text, language, _unparsed), sentences in zip(rows, splits, strict=True):
        # Of a report's sentences, coders of one code heed only the conclusions.
        heeded = [Sentence(*each) for each in sentences if several or each[_SECTION] == CONCLUSION]
        texts.append(TextToCode(pk, revision, digest, Document(text, tuple(heeded), language)))
    return texts


def waiting_count(member: Member) -> int:
    """How many reports there are to code, less those whose answers the member may not know of."""
    return uncoded_reports(member.study).filter(blinding.nothing_blinded(member, CODES, "pk")).count()


def machine_codes(version: ModelVersion) -> QuerySet[Suggestion]:
    """The version's codes for the reports that have no reference and are in no open blind sample."""
    coded = version.suggestions.exclude(code="")
    return coded.filter(~Exists(_reference("report")), ~blinding.suggestions_blinded(CODES))


def in_no_sample(version: ModelVersion) -> QuerySet[Suggestion]:
    """The machine codes whose reports no open sample has given to a reader."""
    entries = SampleReport.objects.filter(
        report=OuterRef("report"), sample__task=CODES, sample__closed_at=None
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


def _outcomes(cases: Sequence[Case], scheme: Scheme) -> tuple[np.ndarray, np.ndarray]:
    """Whether each suggestion is right as far as it goes, and whether it is the very code."""
    right = [bool(code) and is_right(suggestion, code, scheme) for suggestion, code in cases]
    return np.array(right, bool), np.array([is_exact(suggestion, code) for suggestion, code in cases], bool)


def _codes_before_doubt(study: Study) -> dict[int, tuple[str, bool]]:
    """By the key of a ruling on a possibly miscoded report: its earlier code, and whether that was assisted."""
    offered = Annotation.objects.filter(study=study, task=CODES, adjudicated=True, suggested__isnull=False)
    return {
        pk: shown["doubted"]
        for pk, shown in offered.values_list("pk", "suggested")
        if shown and "doubted" in shown
    }


def _scored_cases(version: ModelVersion) -> tuple[list[Case], bool]:
    """Suggestions with the codes that people gave, and whether some of those were given with help.

    Reports that were picked by the model's confidence, for a review or an audit, are no fair sample and are left
    out. For the same reason one that was looked at as possibly miscoded counts with the code that it had before.
    """
    picked = SampleReport.objects.filter(
        report=OuterRef("report"),
        sample__task=CODES,
        sample__purpose__in=[Sample.Purpose.REVIEW, Sample.Purpose.AUDIT],
    )
    rulings = Annotation.objects.filter(
        report=OuterRef("report"),
        task=CODES,
        adjudicated=True,
        state=State.SUBMITTED,
        suggested__isnull=False,
    )
    rows = (
        version.suggestions.filter(
            Exists(_reference("report")), ~Exists(picked), ~blinding.suggestions_blinded(CODES)
        )
        .exclude(code="")
        .exclude(basis=Suggestion.Basis.SEEN)
        .annotate(
            truth=Subquery(_reference("report").values("code")),
            assisted=Subquery(_reference("report").values("assisted")),
            ruling=Subquery(rulings.order_by("pk").values("pk")[:1]),
        )
        # Labels are keyed hashes, so this order is as good as a random one.
        .order_by("report__label")
        .values_list("data", "truth", "assisted", "ruling")
    )
    before = _codes_before_doubt(version.study)
    cases: list[tuple[CodeSuggestion, str, bool]] = []
    for data, truth, assisted, ruling in rows[:MOST_SCORED]:
        code, helped = before.get(ruling, (truth, assisted))
        cases.append((CodeSuggestion.from_json(data), code, helped))
    unassisted = [(suggestion, truth) for suggestion, truth, assisted in cases if not assisted]
    if len(unassisted) >= min(ENOUGH_UNASSISTED, len(cases)):
        return unassisted, False
    return [(suggestion, truth) for suggestion, truth, _ in cases], True


def forecast(version: ModelVersion) -> dict[str, Any]:
    """For each threshold, how often codes of that confidence were right."""
    cases, assisted = _scored_cases(version)
    confidences = np.array([suggestion.confidence for suggestion, _ in cases])
    right, exact = _outcomes(cases, scheme_of(version.study))
    choices = []
    for threshold in THRESHOLDS:
        above = confidences >= threshold
        tested = int(above.sum())
        choices.append(
            {
                "threshold": threshold,
                "tested": tested,
                "right": share(int(right[above].sum()), tested),
                "exact": share(int(exact[above].sum()), tested),
            }
        )
    return {
        "tested": len(cases),
        "assisted": assisted,
        "choices": choices,
        "reliability": reliability(confidences, right),
    }


def seconds_per_report(study: Study) -> float | None:
    """The median time that the study's readers have lately taken to code a report."""
    timed = study.annotations.filter(task=CODES, state=State.SUBMITTED, seconds__gt=0, sample__isnull=False)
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
        for answer in independent_answers(sample.study, CODES, None, reports)
        if (answer.report_id, answer.annotator_id) in dealt and not answer.assisted
    }
    cases = [(CodeSuggestion.from_json(audit.suggestions[str(pk)]), code) for pk, code in answers.items()]
    right, exact = _outcomes(cases, scheme_of(sample.study))
    return {
        "read": len(cases),
        "right": share(int(right.sum()), len(cases)),
        "exact": share(int(exact.sum()), len(cases)),
    }


def progress_of(sample: Sample) -> dict[str, int]:
    states = Counter(sample.assignments.values_list("state", flat=True))
    return {
        "done": states[State.SUBMITTED],
        "skipped": states[State.SKIPPED],
        "total": max(sample.size, states.total()),
    }
