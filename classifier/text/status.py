"""Whether a sentence states a thing, denies it, doubts it or puts it in the past."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from classifier.text.cues import cues_of
from classifier.word_lists import LanguageWords


class Status(StrEnum):
    STATED = "stated"
    DENIED = "denied"
    UNCERTAIN = "uncertain"
    """Offered as possible or likely, or not excluded."""
    PAST = "past"
    """In the patient's history, or old and healed."""
    SUPPOSED = "supposed"
    """Only asked about or warned of: "rule out", "if", "risk of"."""


class StatusReader:
    def __init__(self, lists: LanguageWords) -> None:
        self._cues = cues_of(lists)

    def of_terms(self, sentence: str, terms: Sequence[tuple[int, int]]) -> list[Status]:
        """The status of each term, which is given by its start and end."""
        spans = self._cues.negated_spans(sentence)
        return [
            Status.DENIED if any(first <= start and end <= last for first, last in spans) else Status.STATED
            for start, end in terms
        ]


@lru_cache(maxsize=64)
def status_reader(lists: LanguageWords) -> StatusReader:
    return StatusReader(lists)
