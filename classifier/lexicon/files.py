"""Reading the lexicon that is installed."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from classifier.languages import LANGUAGES, read
from classifier.lexicon.lexicon import Entries, Lexicon, Terms


def regions(folder: Traversable) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name and the content of each file of a folder, if it is there."""
    for file in sorted(folder.iterdir() if folder.is_dir() else (), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            yield file.name.removesuffix(".toml"), tomllib.loads(file.read_text(encoding="utf-8"))


def concepts_folder() -> Traversable:
    return files("classifier.lexicon") / "concepts"


def terms_folder(language: str) -> Traversable:
    return files("classifier.languages") / language / "terms"


@cache
def installed_lexicon() -> Lexicon:
    entries: Entries = {}
    for _region, by_role in regions(concepts_folder()):
        for role, named in by_role.items():
            entries.setdefault(role, {}).update(named)
    terms: dict[str, Terms] = {language: {} for language in LANGUAGES}
    for language, of_language in terms.items():
        for _region, named in regions(terms_folder(language)):
            of_language.update(named)
    return Lexicon(entries, terms, {language: read(language, "lexicon") for language in LANGUAGES})
