"""A sentence's words with their roots, and which of them say something. See each language's `checks.toml`."""

import re
from functools import cache
from typing import Any, NamedTuple

from classifier.caches import remember_text
from classifier.languages import read
from classifier.text.cues import sides
from classifier.text.words import stop_words, words

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SHORTEST_ROOT = 3


class Token(NamedTuple):
    start: int
    end: int
    word: str
    root: str
    """The word without its ending. Stems would be too coarse: they equate "collection" and "collecting"."""


def _file(language: str) -> dict[str, Any]:
    # A language that the splitter knows may have no lists yet.
    return read(language, "checks")


@remember_text(1_000_000)
def _read_word(written: str, language: str) -> tuple[str, str]:
    word = "".join(words(written))
    root = re.sub(f"(?:{_file(language).get('endings', '')})$", "", word, count=1)
    if root != word and len(root) < _SHORTEST_ROOT:
        # A word too short to lose its ending is marked, or Spanish "más" would pass for the root of "masa".
        root = f"{word}."
    return word, root


@remember_text(200_000)
def tokens(text: str, language: str) -> tuple[Token, ...]:
    return tuple(Token(*match.span(), *_read_word(match[0], language)) for match in _WORD.finditer(text))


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


@remember_text(1_000_000)
def sides_of(word: str, language: str) -> frozenset[str]:
    return sides(word, language)
