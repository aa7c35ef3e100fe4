"""The splits that want mending, and what a new split would cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Max, Prefetch, QuerySet

from annotator.models import Annotation, Member, Report, State, Study
from annotator.models.mending import SplitFlag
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


def _open_flags() -> QuerySet[SplitFlag]:
    return SplitFlag.objects.filter(closed_at=None).select_related("reporter").order_by("pk")


def open_flags(report: Report) -> QuerySet[SplitFlag]:
    return _open_flags().filter(report=report)


def with_open_flags(reports: QuerySet[Report]) -> QuerySet[Report]:
    """For a list: each has its `flags`, and its text is not read."""
    rows = reports.defer("text", "sentences", "sections", "metadata")
    return rows.prefetch_related(Prefetch("split_flags", _open_flags(), to_attr="flags"))


def earlier_revisions(report: Report) -> list[int]:
    """Those that split the text that it has now, the latest first."""
    return list(report.splits_of_this_text.order_by("-revision").values_list("revision", flat=True))


def worked_on(reports: Iterable[Report]) -> QuerySet[Annotation]:
    """The link answers that someone has put work into."""
    answers = Annotation.objects.filter(report__in=list(reports), task=LINKS)
    return answers.exclude(state=State.DRAFT, version=0)


class Loss(NamedTuple):
    """What a new split would take from a report's answers. It is false if there is nothing."""

    answers: int = 0
    links: int | None = 0
    """None where the answers are blinded for the one who asks, so that it is not said whether they have any."""
    unlinkable: bool = False

    def __bool__(self) -> bool:
        return self.answers > 0


def loss_by_new_split(
    report: Report, text: str, sentences: Sequence[Sentence], member: Member | None
) -> Loss:
    """`sentences` are those of `text`, which is the report's own or a later version's."""
    return loss_by(Move(text, report.document.sentences, sentences, report.text), report, sentences, member)


def loss_by(move: Move, report: Report, sentences: Sequence[Sentence], member: Member | None) -> Loss:
    """`move` leads from the report's present sentences to `sentences`."""
    if report.why_unlinkable or not move.drops_sentences:
        return Loss()
    conclusions = sum(sentence.section == CONCLUSION for sentence in sentences)
    unlinkable = conclusions in (0, len(sentences))
    answers = list(worked_on([report]))
    if answers and member and blinding.is_blinded(member, report, LINKS):
        return Loss(len(answers), None, unlinkable)
    dropped = [move.dropped(_links_held(answer)) for answer in answers]
    # "Nothing is related" is an answer too, and goes when the pairs do.
    affected = len(answers) if unlinkable else sum(1 for links in dropped if links)
    return Loss(affected, sum(len(links) for links in dropped), unlinkable)


def _links_held(annotation: Annotation) -> list[list[int]]:
    """Those of the answer, and of its independent form if it has been revised."""
    independent = annotation.independent or {}
    return [*annotation.answer, *independent.get("links", ())]
