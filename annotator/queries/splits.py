"""How a study splits its reports, and what in them the splitter did not recognise."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import OldSplit, Report, Study
from annotator.queries.texts import text_at
from classifier.document import Section, Sentence
from classifier.text import Split, split_report

Rules = dict[str, Any]
"""Keyword arguments of `split_report`: `headers` and `also_linkable`."""

MOST_HEADERS = 100


class UnknownHeader(NamedTuple):
    name: str
    reports: int
    example: int


def rules_of(study: Study) -> Rules:
    return {"headers": study.headers, "also_linkable": study.settings.get("also_linkable", [])}


def split_for(study: Study, text: str, language: str | None = None) -> Split:
    return split_report(text, language or study.language or None, **rules_of(study))


def stored_split(sentences: list[Any], sections: list[Any]) -> tuple[list[Sentence], list[Section]]:
    return [Sentence(*each) for each in sentences], [Section(*each) for each in sections]


def as_it_was(old: OldSplit) -> Report:
    """An unsaved report with the text and the split of an earlier revision."""
    report = Report(text=text_at(old.report, old.revision), language=old.report.language)
    report.set_split(*stored_split(old.sentences, old.sections))
    return report


def unknown_headers(study: Study, reports: Iterable[Report]) -> list[UnknownHeader]:
    """The most frequent first, each with the key of one report that has it."""
    counts: Counter[str] = Counter()
    examples: dict[str, int] = {}
    for report in reports:
        for name in split_for(study, report.text, report.language).unknown_headers:
            counts[name] += 1
            examples.setdefault(name, report.pk)
    return [UnknownHeader(name, count, examples[name]) for name, count in counts.most_common(MOST_HEADERS)]


def spread_of_reports(study: Study, size: int) -> QuerySet[Report]:
    """At most `size` reports, evenly spaced through the study."""
    ids = list(study.reports.order_by().values_list("pk", flat=True))
    step = max(1, math.ceil(len(ids) / size))
    return Report.objects.filter(pk__in=sorted(ids)[::step]).only("text", "language").order_by("pk")
