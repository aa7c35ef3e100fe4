"""The starter outline: the upper levels of the ACR Index in our own words (see outline.toml)."""

import tomllib
from functools import cache
from importlib import resources

from classifier.codes.acr import ANATOMY, AXES, PATHOLOGY


@cache
def _source() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads(resources.files(__package__).joinpath("outline.toml").read_text("utf-8"))


@cache
def _entries() -> dict[tuple[str, str], dict[str, str]]:
    source = _source()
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


def common_pathologies() -> dict[str, str]:
    """The digits after the dot that mean the same in every macro-area, with their titles."""
    return {digits: entry["title"] for digits, entry in _source()["every_area"].items()}


def keywords(axis: str, node: str, language: str | None = None) -> list[str]:
    entry = _entries().get((axis, node), {})
    lists = [words for key, words in entry.items() if key != "title" and language in (None, key)]
    return list(dict.fromkeys(word for words in lists for word in words.split(", ")))
