"""Finding clinical terms in a sentence. The lists are in each language's `checks.toml`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from classifier.errors import InputError
from classifier.languages import LANGUAGES, read
from classifier.text.cues import sides
from classifier.text.phrases import setting
from classifier.text.words import stop_words, words
from classifier.translation import gettext as _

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
    if root != word and len(root) < _SHORTEST_ROOT:
        # A word too short to lose its ending is marked, or Spanish "más" would pass for the root of "masa".
        root = f"{word}."
    return word, root


@lru_cache(maxsize=4096)
def tokens(text: str, language: str) -> tuple[Token, ...]:
    return tuple(Token(*match.span(), *_read_word(match[0], language)) for match in _WORD.finditer(text))


class Terms:
    """Lines of synonyms parted by commas, ready to be found in sentences."""

    def __init__(self, lines: Iterable[str], language: str) -> None:
        self.language = language
        self._compounds = bool(setting(language, "compounds"))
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
    if not _file(language).get("side_first"):
        found.reverse()
    parts: set[tuple[str, str]] = set()
    for word, part in pairwise(found):
        between = text[min(word.end, part.end) : max(word.start, part.start)]
        if between.lower() in _side_joints():
            parts.update((side, part.root) for side in sides_of(word.word, language))
    return frozenset(parts)


@cache
def _side_joints() -> frozenset[str]:
    """What may stand between a side and the word that it qualifies."""
    joints = {" "}
    for language in LANGUAGES:
        for suffix in words(_file(language).get("side_suffixes", "")):
            joints |= {f"-{suffix} ", f" {suffix} "}
    return frozenset(joints)


def _is_term(text: str) -> bool:
    return 0 < len(_WORD.findall(text)) <= LONGEST_TERM and len(text) <= 200 and "\0" not in text


def read_term_lines(text: str) -> tuple[str, ...]:
    """A list as someone typed it, tidied: one finding a line, its synonyms parted by commas."""
    lines = []
    count = 0
    for number, line in enumerate(text.splitlines(), 1):
        synonyms = [" ".join(part.split()) for part in re.split("[,;\t]", line) if part.strip()]
        for synonym in synonyms:
            if not _is_term(synonym):
                message = _(
                    'Line {number}: "{term}" is not a term of 1 to {most} words. '
                    "Put each finding on its own line, with commas between its synonyms."
                )
                raise InputError(message.format(number=number, term=synonym[:60], most=LONGEST_TERM))
        count += len(synonyms)
        if synonyms:
            lines.append(", ".join(synonyms))
    if count > MOST_TERMS:
        message = _("The list has {count} terms. Shorten it to {most} or fewer.")
        raise InputError(message.format(count=f"{count:,}", most=f"{MOST_TERMS:,}"))
    return tuple(dict.fromkeys(lines))
