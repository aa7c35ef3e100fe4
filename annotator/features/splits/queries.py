"""The splits that want mending, and what a new split would cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Max, QuerySet

from annotator.models import Annotation, Member, Report, State, Study
from annotator.models.reports import LINKABLE
from annotator.queries import blinding
from annotator.tasks.links import LINKS
from classifier.document import CONCLUSION, Sentence
from classifier.text.mending import Move


def flagged_reports(study: Study) -> QuerySet[Report]:
    """Reports with an open flag, the one that has waited longest first."""
    flagged = study.reports.filter(split_flags__study=study, split_flags__closed_at=None)
    return flagged.annotate(flag=Max("split_flags__pk")).order_by("flag")


def unlinkable_reports(study: Study) -> QuerySet[Report]:
    return study.reports.exclude(LINKABLE).order_by("pk")


def worked_on(reports: Iterable[Report]) -> QuerySet[Annotation]:
    """The link answers that someone has put work into."""
    answers = Annotation.objects.filter(report__in=list(reports), task=LINKS)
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
    if answers and member and blinding.is_blinded(member, report, LINKS):
        return Loss(len(answers), None, unlinkable)
    dropped = [move.dropped([*each.answer, *(each.independent or {}).get("links", ())]) for each in answers]
    # "Nothing is related" is an answer too, and goes when the pairs do.
    affected = len(answers) if unlinkable else sum(map(bool, dropped))
    return Loss(affected, sum(map(len, dropped)), unlinkable)
