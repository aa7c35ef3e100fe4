"""A small thesaurus, so that "cardiomegaly" meets "the heart is enlarged" before any label says so."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

ANATOMY = "anatomy"
OBSERVATIONS = "observations"
MANNER = "manner"


class Concept(NamedTuple):
    kind: str
    name: str


@cache
def _entries() -> dict[str, list[Concept]]:
    """The concepts of each entry. An entry's ends are marked with a space unless it has `*` there."""
    tables = tomllib.loads((files("classifier.links") / "data" / "concepts.toml").read_text(encoding="utf-8"))
    entries: dict[str, list[Concept]] = {}
    for kind, table in tables.items():
        for name, listed in table.items():
            for entry in listed.split():
                pattern = f" {entry} ".removeprefix(" *").removesuffix("* ")
                entries.setdefault(pattern, []).append(Concept(kind, name))
    return entries


@lru_cache(maxsize=100_000)
def concepts_of(word: str) -> frozenset[Concept]:
    """The concepts of a word in lower case and without accents."""
    marked = f" {word} "
    return frozenset(
        concept for pattern, concepts in _entries().items() if pattern in marked for concept in concepts
    )
