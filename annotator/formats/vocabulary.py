"""The words that readers look for, from the folders of `classifier.languages`.

A file does not say which language it is in, so each list holds those of all languages together.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from classifier import languages

_NEVER_MATCHES = "(?!)"


def _precedence(language: str) -> float:
    return languages.read(language, "columns").get("precedence", math.inf)


def each_value(file: str, key: str) -> Iterator[Any]:
    """What the languages that have a key say for it. A key within a table is written as "roles.id"."""
    for language in sorted(languages.LANGUAGES, key=_precedence):
        value: Any = languages.read(language, file)
        for step in key.split("."):
            value = value.get(step, {})
        if value:
            yield value


def entries(written: str) -> list[str]:
    """Those of one list, which is a string parted by commas."""
    return [" ".join(entry.split()) for entry in written.split(",") if entry.strip()]


def word_list(file: str, *keys: str) -> list[str]:
    """Each entry once, in the order of the keys and then of the languages' precedence."""
    found = []
    for key in keys:
        for written in each_value(file, key):
            found += entries(written)
    return list(dict.fromkeys(found))


def word_set(file: str, *keys: str) -> frozenset[str]:
    return frozenset(word_list(file, *keys))


def any_word(file: str, key: str) -> str:
    """A regular expression for any entry of a list."""
    return _any_of([re.escape(entry) for entry in word_list(file, key)])


def any_pattern(file: str, key: str) -> str:
    """A regular expression for any of an array of them."""
    return _any_of([pattern for patterns in each_value(file, key) for pattern in patterns])


def _any_of(patterns: list[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})" if patterns else _NEVER_MATCHES
