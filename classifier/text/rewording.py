"""Finding a report's sentences again in another version of its text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from classifier.document import CONCLUSION, Section, Sentence
from classifier.text.headers import ADDENDUM

# Two sentences that share less of their words are different sentences.
_ALIKE = 0.5
_MOST_COMPARISONS = 250_000


def wordings(text: str, sentences: Sequence[Sentence]) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end, _ in sentences]


def addenda(text: str, sections: Sequence[Section]) -> list[str]:
    return [" ".join(text[body:end].split()) for _, body, end, kind in sections if kind == ADDENDUM]


class _Wording(NamedTuple):
    in_conclusion: bool
    text: str


def _sided(text: str, sentences: Sequence[Sentence]) -> list[_Wording]:
    return [
        _Wording(sentence.section == CONCLUSION, wording)
        for sentence, wording in zip(sentences, wordings(text, sentences), strict=True)
    ]


def heirs_by_wording(
    old_text: str, old: Sequence[Sentence], text: str, new: Sequence[Sentence]
) -> list[list[int]]:
    """For each old sentence, the new one on its side that is the same or else most like it, if there is one."""
    before, after = _sided(old_text, old), _sided(text, new)
    free: dict[_Wording, list[int]] = {}
    for index in reversed(range(len(after))):
        free.setdefault(after[index], []).append(index)
    heirs = [[free[sentence].pop()] if free.get(sentence) else [] for sentence in before]
    orphans = {index: _words(before[index].text) for index, found in enumerate(heirs) if not found}
    newcomers = {index: _words(after[index].text) for indexes in free.values() for index in indexes}
    if len(orphans) * len(newcomers) > _MOST_COMPARISONS:
        return heirs
    pairs = [
        (_likeness(was, now), orphan, newcomer)
        for orphan, was in orphans.items()
        for newcomer, now in newcomers.items()
        if before[orphan].in_conclusion == after[newcomer].in_conclusion
    ]
    pairs.sort(key=lambda pair: (-pair[0], pair[1], pair[2]))  # the most alike first, then in text order
    for likeness, orphan, newcomer in pairs:
        if likeness >= _ALIKE and not heirs[orphan] and newcomer in newcomers:
            heirs[orphan] = [newcomer]
            del newcomers[newcomer]
    return heirs


def _words(sentence: str) -> set[str]:
    return set(re.findall(r"\w+", sentence.lower()))


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / max(1, len(one) + len(other))
