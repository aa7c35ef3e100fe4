"""The earlier and later texts of reports."""

import re
from collections.abc import Collection, Container, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.models import Annotation, Report, Study
from annotator.models.texts import OtherText
from annotator.queries.blinding import BY_A_PERSON

# Matching takes cubic time at worst, so longer stretches are marked whole.
_MOST_COMPARISONS = 40_000
_SENTENCES = re.compile(r"(?<=[.:;])(?=\s)|(?=\n)")
_WORDS = re.compile(r"(?<=\S)(?=\s)")
_MOST_TEXTS = 20


def _by_people(report_ids: Collection[int]) -> QuerySet[Annotation]:
    """An archive's codes and a model's answers are nobody's reading, and nor is a report that was only opened."""
    return Annotation.objects.filter(BY_A_PERSON, report_id__in=report_ids, version__gt=0)


def answered_reports(report_ids: Collection[int]) -> set[int]:
    answers = _by_people(report_ids)
    return set(answers.values_list("report_id", flat=True))


def answer_counts(report_ids: Collection[int]) -> dict[int, int]:
    answers = _by_people(report_ids)
    return dict(answers.values_list("report_id").annotate(Count("pk")))


def unused_texts(study: Study) -> QuerySet[OtherText]:
    """Each report's latest text that is not in use. One that it overtook counts again if its import is undone."""
    unused = study.other_texts.exclude(state=OtherText.State.EARLIER)
    return unused.filter(~Exists(unused.filter(report=OuterRef("report"), pk__gt=OuterRef("pk"))))


def waiting_texts(study: Study) -> QuerySet[OtherText]:
    return unused_texts(study).filter(state=OtherText.State.WAITING)


def text_at(report: Report, revision: int) -> str:
    """The text that the split of that revision indexes."""
    replaced = report.other_texts.filter(revision__gte=revision).order_by("revision")
    return replaced.values_list("text", flat=True).first() or report.text


def known_by_an_earlier_text(report_ids: Collection[int], digests: Container[str]) -> set[int]:
    """A model that learned from a report's earlier text must not be scored on its later one."""
    if not report_ids:
        return set()
    earlier = OtherText.objects.filter(report_id__in=report_ids, state=OtherText.State.EARLIER)
    return {pk for pk, digest in earlier.values_list("report_id", "digest") if digest in digests}


class Stretch(NamedTuple):
    text: str
    changed: bool


def _runs(before: list[str], after: list[str]) -> Iterator[tuple[str, str, bool]]:
    """The two lists in corresponding runs, each with whether they differ."""
    if len(before) * len(after) > _MOST_COMPARISONS:
        yield "".join(before), "".join(after), True
        return
    matcher = SequenceMatcher(
        None, [each.strip() for each in before], [each.strip() for each in after], autojunk=False
    )
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield "".join(before[old_start:old_end]), "".join(after[new_start:new_end]), kind != "equal"


def differences(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    """Each text in stretches, with those marked that the other lacks: by sentences, and in those by words."""
    sides: tuple[list[Stretch], list[Stretch]] = ([], [])
    for was, now, differ in _runs(_SENTENCES.split(old), _SENTENCES.split(new)):
        for one, other, changed in (
            _runs(_WORDS.split(was), _WORDS.split(now)) if differ else [(was, now, False)]
        ):
            for side, text in zip(sides, (one, other), strict=True):
                words = text.lstrip()
                side += [Stretch(text.removesuffix(words), False), Stretch(words, changed)]
    return sides


def other_texts(
    report: Report, *, unused: bool
) -> list[tuple[OtherText, tuple[list[Stretch], list[Stretch]]]]:
    """The newest first, each with its differences from the text in use, the earlier of the two first."""
    wanted = Q(state=OtherText.State.EARLIER)
    if unused:
        wanted |= Q(pk__in=unused_texts(report.study).filter(report=report))
    found = report.other_texts.filter(wanted).exclude(text="").order_by("-pk")
    return [
        (each, differences(each.text, report.text) if each.revision else differences(report.text, each.text))
        for each in found[:_MOST_TEXTS]
        if not each.withdrawn
    ]
