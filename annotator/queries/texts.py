"""The earlier and later texts of reports."""

import re
from collections.abc import Collection, Container
from difflib import SequenceMatcher
from typing import NamedTuple

from django.db.models import Count, QuerySet

from annotator.models import Annotation, Report, Study
from annotator.models.texts import OtherText
from annotator.queries.blinding import BY_A_PERSON

# Comparing word by word takes quadratic time at worst.
_MOST_WORDS = 3000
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


def waiting_texts(study: Study) -> QuerySet[OtherText]:
    return study.other_texts.filter(state=OtherText.State.WAITING)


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


def differences(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    """Each text in stretches, with those marked that the other lacks."""
    before, after = (re.findall(r"\s*\S+|\s+", text) for text in (old, new))
    if max(len(before), len(after)) > _MOST_WORDS:
        before, after = (text.splitlines(keepends=True) for text in (old, new))
    short = max(len(before), len(after)) <= _MOST_WORDS
    matcher = SequenceMatcher(
        None, [w.strip() for w in before], [w.strip() for w in after], autojunk=not short
    )
    sides: tuple[list[Stretch], list[Stretch]] = ([], [])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for side, words in zip(sides, (before[old_start:old_end], after[new_start:new_end]), strict=True):
            text = "".join(words)
            side += [
                Stretch(text.removesuffix(text.lstrip()), False),
                Stretch(text.lstrip(), kind != "equal"),
            ]
    return sides


def other_texts(
    report: Report, *, unused: bool
) -> list[tuple[OtherText, tuple[list[Stretch], list[Stretch]]]]:
    """The newest first, each with its differences from the text in use, the earlier of the two first."""
    found = report.other_texts.exclude(text="").order_by("-pk")
    if not unused:
        found = found.filter(state=OtherText.State.EARLIER)
    return [
        (each, differences(each.text, report.text) if each.revision else differences(report.text, each.text))
        for each in found[:_MOST_TEXTS]
        if not each.withdrawn
    ]
