"""Where each report of a coded archive stands now. The page counts, and the download lists, the same query."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Case, Count, FilteredRelation, Q, QuerySet, Value, When

from annotator.features.archive.labellers import LABELLERS
from annotator.features.archive.labellers.base import Line, Status
from annotator.models import Member, Reference, Report, SampleReport
from annotator.models.archive import ArchiveCoding
from annotator.queries.blinding import blind_sample_reports, blinded_keys
from annotator.tasks.base import TASKS
from classifier.codes.reliability import THRESHOLDS

BY_MACHINE = (Status.STANDS, Status.AWAITING)
BY_REFERENCE = (Status.READ, Status.IMPORTED, Status.MODEL_LABELLED)


class Tally(NamedTuple):
    statuses: Counter[str]
    # The machine's codes, by the highest of THRESHOLDS that each reaches.
    bands: Counter[float]

    @property
    def machine_coded(self) -> int:
        return self.bands.total()

    def standing_from(self, threshold: float) -> int:
        return sum(count for band, count in self.bands.items() if band >= threshold)


def _with_status(member: Member | None, coding: ArchiveCoding) -> QuerySet[Report, Any]:
    """The study's reports as a lead may know them, with `status`, `reference` and `machine` suggestion."""
    task, labeller = coding.task, LABELLERS[coding.task]
    unsure = labeller.answered("machine__")
    if coding.threshold is not None:
        unsure &= Q(machine__confidence__lt=coding.threshold)
    # A reviewer is shown the machine's code anyway, and it tells nothing of anyone's answer.
    to_review = unsure & Q(pk__in=SampleReport.objects.filter(sample=coding.review_id).values("report"))
    blinded = Q(pk__in=blinded_keys(member, task) if member else [])
    # The first that fits is the status.
    rules = [
        When(Q(pk__in=blind_sample_reports(coding.study, task)), Value(Status.BLINDED)),
        When(blinded, Case(When(to_review, Value(Status.AWAITING)), default=Value(Status.BLINDED))),
        When(Q((f"reference__{TASKS[task].column}", TASKS[task].blank)), Value(Status.UNCODABLE)),
        When(Q(reference__source=Reference.Source.LEGACY), Value(Status.IMPORTED)),
        When(Q(reference__model_labelled=True), Value(Status.MODEL_LABELLED)),
        When(Q(reference__isnull=False), Value(Status.READ)),
        When(Q(machine__isnull=True), Value(Status.NOT_CODED)),
        When(labeller.silent("machine__"), Value(Status.TOO_SHORT)),
        When(unsure, Value(Status.AWAITING)),
    ]
    reports = Report.objects.filter(study_id=coding.study_id).annotate(
        reference=FilteredRelation("references", condition=Q(references__task=task)),
        machine=FilteredRelation("suggestions", condition=Q(suggestions__version=coding.version_id)),
    )
    return reports.annotate(status=Case(*rules, default=Value(Status.STANDS)))


def tally(member: Member | None, coding: ArchiveCoding) -> Tally:
    bands = [When(machine__confidence__gte=each, then=Value(each)) for each in reversed(THRESHOLDS)]
    groups = _with_status(member, coding).annotate(band=Case(*bands)).values_list("status", "band")
    found = Tally(Counter(), Counter())
    for status, band, reports in groups.annotate(Count("pk")):
        found.statuses[status] += reports
        if status in BY_MACHINE:
            found.bands[band] += reports
    return found


def _lines(member: Member | None, coding: ArchiveCoding) -> Iterator[Line]:
    labeller, model = LABELLERS[coding.task], coding.version.english_name
    answers = (f"reference__{TASKS[coding.task].column}", f"machine__{labeller.column}")
    reports = _with_status(member, coding).order_by("pk")
    rows = reports.values_list("identifier", "date", "status", *answers, "machine__confidence")
    for identifier, date, status, reference, machine, confidence in rows.iterator():
        about = (identifier, date, labeller.word_for(status))
        if status in BY_MACHINE:
            yield Line(*about, None, machine, status == Status.STANDS, confidence, model)
        else:
            yield Line(*about, reference if status in BY_REFERENCE else None)


def export_rows(member: Member | None, coding: ArchiveCoding) -> Iterator[Sequence[Any]]:
    """Every report with the label that now holds for it, and whose that is."""
    return LABELLERS[coding.task].table(coding.study, _lines(member, coding))
