"""The starter outline: the upper levels of the ACR Index in our own words (see outline.toml)."""

import tomllib
from functools import cache
from importlib import resources

from classifier.codes.acr import ANATOMY, AXES, PATHOLOGY


@cache
def _entries() -> dict[tuple[str, str], dict[str, str]]:
    source = tomllib.loads(resources.files(__package__).joinpath("outline.toml").read_text("utf-8"))
    entries: dict[tuple[str, str], dict[str, str]] = {}
    for area, entry in source["area"].items():
        entries |= {(axis, area): entry for axis in AXES}
        entries[ANATOMY, area + "0"] = {"title": f"{entry['title']}, in general"}
        entries |= {(PATHOLOGY, area + digits): kind for digits, kind in source["every_area"].items()}
    for axis in AXES:
        entries |= {(axis, node): entry for node, entry in source[axis].items()}
    return entries


def rows() -> list[dict[str, str]]:
    return [
        {"axis": axis, "code": node, "title": entry["title"]} for (axis, node), entry in _entries().items()
    ]


def keywords(axis: str, node: str, language: str | None = None) -> list[str]:
    entry = _entries().get((axis, node), {})
    lists = [words for key, words in entry.items() if key != "title" and language in (None, key)]
    return list(dict.fromkeys(word for words in lists for word in words.split(", ")))
