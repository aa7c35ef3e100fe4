"""Finding clinical terms in a sentence. The lists are in each language's `checks.toml`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from classifier.errors import InputError
from classifier.languages import read
from classifier.text.cues import sides
from classifier.text.words import stop_words, words

MOST_TERMS = 2000
LONGEST_TERM = 8

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SHORTEST_ROOT = 3
_SHORTEST_COMPOUND_PART = 5


class Token(NamedTuple):
    start: int
    end: int
    word: str
    root: str
    """The word without its ending. Stems would be too coarse: they equate "collection" and "collecting"."""


class Match(NamedTuple):
    start: int
    end: int
    name: str
    """The first synonym of the term's line."""


def _file(language: str) -> dict[str, Any]:
    # A language that the splitter knows may have no lists yet. Sides, levels and sizes are still checked.
    return read(language, "checks")


@lru_cache(maxsize=50_000)
def _read_word(written: str, language: str) -> tuple[str, str]:
    word = "".join(words(written))
    root = re.sub(f"(?:{_file(language).get('endings', '')})$", "", word, count=1)
    # A word too short to lose its ending is marked, or Spanish "más" would pass for the root of "masa".
    return word, root if root == word or len(root) >= _SHORTEST_ROOT else f"{word}."


@lru_cache(maxsize=4096)
def tokens(text: str, language: str) -> tuple[Token, ...]:
    return tuple(Token(*match.span(), *_read_word(match[0], language)) for match in _WORD.finditer(text))


class Terms:
    """Lines of synonyms parted by commas, ready to be found in sentences."""

    def __init__(self, lines: Iterable[str], language: str) -> None:
        self.language = language
        self._compounds = _file(language).get("compounds", False)
        self._names: dict[tuple[str, ...], str] = {}
        for line in lines:
            synonyms = [synonym.strip() for synonym in line.split(",") if synonym.strip()]
            for synonym in synonyms:
                if roots := tuple(token.root for token in tokens(synonym, language)):
                    self._names.setdefault(roots, synonyms[0])
        self._firsts = {roots[0] for roots in self._names}
        self._longest = max(map(len, self._names), default=0)

    def find(self, sentence: str) -> Iterator[Match]:
        """The terms in text order. Of two that start together, the longer is taken."""
        found = tokens(sentence, self.language)
        position = 0
        while position < len(found):
            length, name = self._term_at(found, position)
            if name:
                yield Match(found[position].start, found[position + length - 1].end, name)
            position += length

    def occur_in(self, sentence: str) -> bool:
        return any(self.find(sentence))

    def _term_at(self, found: tuple[Token, ...], position: int) -> tuple[int, str]:
        root = found[position].root
        if root in self._firsts:
            roots = tuple(token.root for token in found[position : position + self._longest])
            for length in range(len(roots), 0, -1):
                if name := self._names.get(roots[:length]):
                    return length, name
        if self._compounds:
            for cut in range(max(1, len(root) - 30), len(root) - _SHORTEST_COMPOUND_PART + 1):
                if name := self._names.get((root[cut:],)):
                    return 1, name
        return 1, ""


def default_lines(language: str, key: str) -> tuple[str, ...]:
    return tuple(_file(language).get(key, "").strip().splitlines())


@cache
def cue_list(language: str, key: str) -> Terms:
    """One of a language's comma-parted lists, such as `routine`."""
    return Terms(_file(language).get(key, "").split(","), language)


@cache
def _filler_roots(language: str) -> frozenset[str]:
    return frozenset(token.root for token in tokens(_file(language).get("filler", ""), language))


def has_content(token: Token, language: str) -> bool:
    """False for stop words, numbers and the stock words of reporting ("seen", "evidence")."""
    return not (
        token.word in stop_words(language)
        or token.root in _filler_roots(language)
        or token.word[:1].isdigit()
    )


@lru_cache(maxsize=50_000)
def sides_of(word: str, language: str) -> frozenset[str]:
    return sides(word, language)


def sided_parts(text: str, language: str) -> frozenset[tuple[str, str]]:
    """Each side with the root of the word that it qualifies: ("left", "kidney")."""
    found = [token for token in tokens(text, language) if has_content(token, language)]
    pairs = pairwise(found if _file(language).get("side_first") else reversed(found))
    return frozenset(
        (side, part.root)
        for word, part in pairs
        for side in sides_of(word.word, language)
        if text[min(word.end, part.end) : max(word.start, part.start)].lower() in (" ", "-sided ", " sided ")
    )


def read_term_lines(text: str) -> tuple[str, ...]:
    """A list as someone typed it, tidied: one finding a line, its synonyms parted by commas."""
    lines = []
    count = 0
    for number, line in enumerate(text.splitlines(), 1):
        synonyms = [" ".join(part.split()) for part in re.split("[,;\t]", line) if part.strip()]
        for synonym in synonyms:
            if not 0 < len(_WORD.findall(synonym)) <= LONGEST_TERM or len(synonym) > 200 or "\0" in synonym:
                raise InputError(
                    f'Line {number}: "{synonym[:60]}" is not a term of 1 to {LONGEST_TERM} words. '
                    "Put each finding on its own line, with commas between its synonyms."
                )
        count += len(synonyms)
        if synonyms:
            lines.append(", ".join(synonyms))
    if count > MOST_TERMS:
        raise InputError(f"The list has {count:,} terms. Shorten it to {MOST_TERMS:,} or fewer.")
    return tuple(dict.fromkeys(lines))
