"""The list of a study's reports, and the references shown beside them."""

from typing import Any

from django.db.models import QuerySet

from annotator.models import Member, Reference, Report, Study
from annotator.queries import blinding, hiding
from annotator.queries.compiled import compiled
from annotator.queries.paging import KeyedList, Worklist
from annotator.queries.reports import Search, from_an_end
from annotator.queries.rows import one_or_none
from annotator.tasks.base import TASKS


def _as_listed(reports: QuerySet[Report], with_sections: bool) -> QuerySet[Report]:
    return reports.defer("metadata", "marks", *([] if with_sections else ["sections"]))


@compiled
def _from_top(study: int, with_sections: bool, skipped: int, count: int) -> QuerySet[Report]:
    return _as_listed(from_an_end(study), with_sections)[skipped : skipped + count]


@compiled
def _beyond(study: int, with_sections: bool, backwards: bool, count: int, *, key: int) -> QuerySet[Report]:
    reports = _as_listed(Report.objects.filter(study=study), with_sections).order_by("pk")
    return (reports.filter(pk__lt=key).reverse() if backwards else reports.filter(pk__gt=key))[:count]


@compiled
def _first_key(study: int) -> QuerySet[Report, int]:
    return from_an_end(study).values_list("pk", flat=True)[:1]


def all_reports(study: Study) -> QuerySet[Report]:
    """For paging by key. See `from_an_end`."""
    return study.reports.filter(pk__gte=one_or_none(_first_key(study.pk)) or 0)


class _AllReports(KeyedList):
    def __init__(self, member: Member, size: int) -> None:
        super().__init__("all reports", size)
        self._study, self._with_sections = member.study_id, hiding.applies_to(member)

    def _from_top(self, skipped: int, count: int) -> list[Any]:
        return _from_top(self._study, self._with_sections, skipped, count)

    def _beyond(self, place: list[Any], count: int, *, backwards: bool) -> list[Any]:
        return _beyond(self._study, self._with_sections, backwards, count, key=place[0])

    def _place_of(self, row: Any) -> list[Any]:
        return [row.pk]


def listed_reports(member: Member, search: Search | None, size: int) -> KeyedList:
    """Without a search, which is when its form has errors, there are none."""
    if search == Search():
        return _AllReports(member, size)
    found = search.reports(member) if search else member.study.reports.none()
    return Worklist(_as_listed(found, hiding.applies_to(member)).order_by("pk"), size)


@compiled
def _visible_codes(member: Member, task: str, *, reports: list[int]) -> QuerySet[Any, tuple[int, str, str]]:
    references = Reference.objects.filter(~blinding.blinded(member, task), report__in=reports, task=task)
    return references.values_list("report_id", "code", "source")


def visible_codes(member: Member, reports: list[Report]) -> dict[int, tuple[str, str]]:
    """By report, the code and the source of its reference for a searchable task."""
    keys = [report.pk for report in reports]
    return {
        report_id: (code, source)
        for task in TASKS.searchable
        for report_id, code, source in _visible_codes(member, task.name, reports=keys)
    }
