"""How far a study and its samples have come, and what the samples hold. Nothing here tells of an answer."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean, median, stdev
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotator.models import Annotation, Assignment, Queue, Report, Sample, State, Study

# The typical time is taken from a reader's latest answers.
_TIMED = 200


@dataclass
class ReaderProgress:
    name: str
    total: int
    finished: int
    seconds: float | None
    more: bool = False
    skipped: int = 0


def _median_seconds(answers: QuerySet[Annotation]) -> float | None:
    timed = answers.filter(state=State.SUBMITTED, adjudicated=False, seconds__gt=0).order_by("-finished_at")
    seconds = list(timed.values_list("seconds", flat=True)[:_TIMED])
    return median(seconds) if seconds else None


def study_progress(study: Study, task: str) -> list[ReaderProgress]:
    queues = Queue.objects.filter(annotator__study=study, task=task, total__gt=0).select_related("annotator")
    return [
        ReaderProgress(
            queue.annotator.name,
            queue.total,
            queue.finished,
            _median_seconds(queue.annotator.annotations.filter(task=task)),
            more=queue.more,
        )
        for queue in queues.order_by("annotator__name")
    ]


def sample_progress(sample: Sample) -> list[ReaderProgress]:
    rows = sample.assignments.values_list("annotator", "annotator__name").annotate(
        Count("pk"),
        done=Count("pk", filter=Q(finished=True)),
        skips=Count("pk", filter=Q(state=State.SKIPPED)),
    )
    return [
        ReaderProgress(
            name, total, done, _median_seconds(sample.annotations.filter(annotator=pk)), skipped=skips
        )
        for pk, name, total, done, skips in rows.order_by("annotator__name")
    ]


def given_elsewhere(sample: Sample) -> int:
    """How many readings the sample did not deal, because their readers already had the report."""
    theirs = Assignment.objects.filter(
        task=sample.task, annotator__samples=sample, report__sample_entries__sample=sample
    )
    return theirs.exclude(sample=sample).count()


def samples_with_progress(study: Study) -> QuerySet[Sample]:
    return study.samples.annotate(
        assigned=Count("assignments"), finished=Count("assignments", filter=Q(assignments__finished=True))
    ).order_by("pk")


def readings(sample: Sample, report_ids: list[int]) -> dict[int, list[dict[str, Any]]]:
    """By report: each assigned reader's name, state and active time."""
    answers = sample.annotations.filter(report_id__in=report_ids).values_list(
        "report_id", "annotator_id", "seconds"
    )
    seconds = {(report_id, annotator_id): time for report_id, annotator_id, time in answers}
    found = defaultdict(list)
    assignments = sample.assignments.filter(report_id__in=report_ids).order_by("annotator__name")
    for report_id, pk, name, state in assignments.values_list(
        "report_id", "annotator_id", "annotator__name", "state"
    ):
        found[report_id].append({"name": name, "state": state, "seconds": seconds.get((report_id, pk))})
    return found


@dataclass
class Description:
    """A sample as a paper's table describes it. Sentence counts are a mean and a standard deviation."""

    pairs: int
    findings: tuple[float, float] | None
    conclusions: tuple[float, float] | None
    birads: list[tuple[str, int]] = field(default_factory=list)
    modality: list[tuple[str, int]] = field(default_factory=list)


def _spread(counts: list[int]) -> tuple[float, float] | None:
    return (fmean(counts), stdev(counts) if len(counts) > 1 else 0.0) if counts else None


def _tally(rows: list[dict[str, Any]], column: str) -> list[tuple[str, int]]:
    def value(row: dict[str, Any]) -> str:
        return next((str(v) for name, v in row.items() if name.casefold().replace("-", "") == column), "")

    counts = Counter(map(value, rows))
    missing = counts.pop("", 0)
    listed = sorted(counts.most_common(12))
    rest = [("other", counts.total() - sum(count for _, count in listed)), ("none", missing)]
    return listed + [entry for entry in rest if entry[1] and listed]


def describe(sample: Sample) -> Description:
    reports = Report.objects.filter(sample_entries__sample=sample)
    rows = list(reports.values_list("finding_count", "conclusion_count", "metadata"))
    metadata = [row[2] for row in rows]
    return Description(
        pairs=sum(findings * conclusions for findings, conclusions, _ in rows),
        findings=_spread([row[0] for row in rows]),
        conclusions=_spread([row[1] for row in rows]),
        birads=_tally(metadata, "birads"),
        modality=_tally(metadata, "modality"),
    )
