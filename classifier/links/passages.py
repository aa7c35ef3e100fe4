"""Which sentences go on about the one before, so that "It measures 8 mm" inherits its organ, side and level."""

from collections.abc import Sequence

import numpy as np

from classifier.document import FINDINGS, HISTORY, Document
from classifier.links.knowledge import Knowledge, Names
from classifier.links.statements import Statement


class Passages:
    """A passage is a run of sentences that turn to no other organ or level. Paragraphs are too unreliable a guide."""

    def __init__(self, document: Document, sentences: Sequence[Statement], known: Knowledge) -> None:
        self._findings = document.findings
        self.sections = _sections(document)
        self.follows: list[bool] = []
        """For each sentence, whether it is in one passage with the sentence before."""
        organs: Names = frozenset()
        levels: Names = frozenset()
        for index, sentence in enumerate(sentences):
            own_organs = known.organs(sentence.parts)
            is_in_same_section = index > 0 and self.sections[index] == self.sections[index - 1]
            is_under_heading = index > 0 and sentences[index - 1].is_heading
            # Under a spinal level, the disc, the canal and the joints are one subject.
            names_other_organ = bool(own_organs) and own_organs.isdisjoint(organs) and not levels
            names_other_level = bool(sentence.levels) and sentence.levels != levels
            turns = (
                names_other_organ or names_other_level or sentence.is_heading or "turning" in sentence.opening
            )
            follows = is_in_same_section and (is_under_heading or sentence.refers_back or not turns)
            self.follows.append(follows)
            organs = own_organs or (organs if follows else frozenset())
            levels = sentence.levels or (levels if follows else frozenset())

    def inherited(self, named: Sequence[Names]) -> list[Names]:
        """A sentence that names none speaks of the last ones named in its passage."""
        inherited = list(named)
        for index, follows in enumerate(self.follows):
            if follows and not inherited[index]:
                inherited[index] = inherited[index - 1]
        return inherited

    def greatest(self, values: np.ndarray) -> np.ndarray:
        """Of (findings, conclusions), the greatest in each finding's passage."""
        opens = ~np.array(self.follows)[self._findings]
        opens[0] = True
        return np.maximum.reduceat(values, np.flatnonzero(opens))[np.cumsum(opens) - 1]


def _sections(document: Document) -> list[str]:
    """A history with no findings after it has swallowed them for want of a header."""
    sections = [sentence.section for sentence in document.sentences]
    if FINDINGS in sections or HISTORY not in sections:
        return sections
    first = sections.index(HISTORY)
    return [FINDINGS if each == HISTORY and index > first else each for index, each in enumerate(sections)]
