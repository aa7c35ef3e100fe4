"""How a study splits its reports, and what in them the splitter did not recognise."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from annotator.models import Annotation, Member, Report, State, Study, Task
from annotator.models.reports import LINKABLE
from annotator.queries import blinding
from classifier.document import CONCLUSION, Section, Sentence
from classifier.text import Split, split_report
from classifier.text.mending import Move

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
    step = max(1, -(-len(ids) // size))
    return Report.objects.filter(pk__in=sorted(ids)[::step]).only("text", "language").order_by("pk")


def flagged_reports(study: Study) -> QuerySet[Report]:
    """Reports with an open flag, the one that has waited longest first."""
    flagged = study.reports.filter(split_flags__study=study, split_flags__closed_at=None)
    return flagged.annotate(flag=Max("split_flags__pk")).order_by("flag")


def unlinkable_reports(study: Study) -> QuerySet[Report]:
    return study.reports.exclude(LINKABLE).order_by("pk")


def worked_on(reports: Iterable[Report]) -> QuerySet[Annotation]:
    """The link answers that someone has put work into."""
    answers = Annotation.objects.filter(report__in=list(reports), task=Task.LINKS)
    return answers.exclude(state=State.DRAFT, version=0)


class Loss(NamedTuple):
    """What a new split would take from a report's answers. It is false if there is nothing."""

    answers: int = 0
    links: int | None = 0
    """None where the answers are hidden from the one who asks, so that it is not said whether they have any."""
    unlinkable: bool = False

    def __bool__(self) -> bool:
        return self.answers > 0


def loss_by(move: Move, report: Report, sentences: Sequence[Sentence], member: Member | None) -> Loss:
    """`move` leads from the report's present sentences to `sentences`."""
    if report.why_unlinkable or not move.drops_sentences:
        return Loss()
    conclusions = sum(sentence.section == CONCLUSION for sentence in sentences)
    unlinkable = conclusions in (0, len(sentences))
    answers = list(worked_on([report]))
    if answers and member and blinding.is_veiled(member, report, Task.LINKS):
        return Loss(len(answers), None, unlinkable)
    dropped = [move.dropped([*each.links, *(each.independent or {}).get("links", ())]) for each in answers]
    # "Nothing is related" is an answer too, and goes when the pairs do.
    affected = len(answers) if unlinkable else sum(map(bool, dropped))
    return Loss(affected, sum(map(len, dropped)), unlinkable)
