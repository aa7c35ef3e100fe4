"""Where each report of a coded archive stands now. The page counts, and the download lists, the same query."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import Case, Count, FilteredRelation, Q, QuerySet, Value, When
from django.utils.translation import gettext_noop

from annotator.models import Member, Reference, Report, SampleReport
from annotator.models.archive import ArchiveCoding
from annotator.queries.blinding import blind_sample_reports, blinded_keys
from annotator.tasks.codes import CODES
from classifier.code_lists import readable
from classifier.codes.reliability import THRESHOLDS

EXPORT_HEADER = ("id", "date", "code", "status", "machine_code", "confidence", "model")


class Status(StrEnum):
    """The values are the download's words. The page translates them."""

    STANDS = gettext_noop("machine code, unreviewed")
    AWAITING = gettext_noop("awaiting review")
    READ = gettext_noop("coded by a reader")
    IMPORTED = gettext_noop("imported")
    MODEL_LABELLED = gettext_noop("model-labelled")
    UNCODABLE = gettext_noop("cannot be coded")
    TOO_SHORT = gettext_noop("too short to code")
    NOT_CODED = gettext_noop("not coded yet")
    BLINDED = gettext_noop("hidden while it is being read")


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
    unsure = Q(machine__code__gt="")
    if coding.threshold is not None:
        unsure &= Q(machine__confidence__lt=coding.threshold)
    # A reviewer is shown the machine's code anyway, and it tells nothing of anyone's answer.
    to_review = unsure & Q(pk__in=SampleReport.objects.filter(sample=coding.review_id).values("report"))
    blinded = Q(pk__in=blinded_keys(member, CODES) if member else [])
    # The first that fits is the status.
    rules = [
        When(Q(pk__in=blind_sample_reports(coding.study, CODES)), Value(Status.BLINDED)),
        When(blinded, Case(When(to_review, Value(Status.AWAITING)), default=Value(Status.BLINDED))),
        When(Q(reference__code=""), Value(Status.UNCODABLE)),
        When(Q(reference__source=Reference.Source.LEGACY), Value(Status.IMPORTED)),
        When(Q(reference__model_labelled=True), Value(Status.MODEL_LABELLED)),
        When(Q(reference__isnull=False), Value(Status.READ)),
        When(Q(machine__isnull=True), Value(Status.NOT_CODED)),
        When(Q(machine__code=""), Value(Status.TOO_SHORT)),
        When(unsure, Value(Status.AWAITING)),
    ]
    reports = Report.objects.filter(study_id=coding.study_id).annotate(
        reference=FilteredRelation("references", condition=Q(references__task=CODES)),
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


def export_rows(member: Member | None, coding: ArchiveCoding) -> Iterator[Sequence[Any]]:
    """Every report with the code that now holds for it, and whose code that is."""
    columns = ("identifier", "date", "status", "reference__code", "machine__code", "machine__confidence")
    rows = _with_status(member, coding).order_by("pk").values_list(*columns)
    model = coding.version.english_name
    yield EXPORT_HEADER
    for identifier, date, status, reference, machine, confidence in rows.iterator():
        if status in BY_MACHINE:
            code = machine if status == Status.STANDS else ""
            yield identifier, date, readable(code), status, readable(machine), confidence, model
        else:
            yield (
                identifier,
                date,
                readable(reference) if status in BY_REFERENCE else "",
                status,
                "",
                None,
                "",
            )
