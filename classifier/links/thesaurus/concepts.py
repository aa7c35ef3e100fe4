"""A small thesaurus, so that "cardiomegaly" meets "the heart is enlarged" before any label says so."""

from typing import NamedTuple

from classifier.caches import remember, remember_words
from classifier.word_lists import LanguageWords

ANATOMY = "anatomy"
OBSERVATIONS = "observations"
MANNER = "manner"


class Concept(NamedTuple):
    kind: str
    name: str


class Thesaurus:
    def __init__(self, lists: LanguageWords) -> None:
        # An entry's ends are marked with a space unless it has `*` there.
        self._entries: dict[str, list[Concept]] = {}
        for title, entries in lists.under("concepts").items():
            kind, _, name = title.partition(".")
            for entry in entries:
                marked = f" {entry} ".removeprefix(" *").removesuffix("* ")
                self._entries.setdefault(marked, []).append(Concept(kind, name))
        self._lengths = {len(entry) for entry in self._entries}
        self.concepts_of = remember_words(self._concepts_of)

    def _concepts_of(self, word: str) -> frozenset[Concept]:
        """The concepts of a word in lower case and without accents."""
        marked = f" {word} "
        found: set[Concept] = set()
        for length in self._lengths:
            for start in range(len(marked) - length + 1):
                found.update(self._entries.get(marked[start : start + length], ()))
        return frozenset(found)


@remember()
def thesaurus_of(lists: LanguageWords) -> Thesaurus:
    return Thesaurus(lists)
