"""The starter outline: the upper levels of the ACR Index in our own words (see outline.toml)."""

import tomllib
from functools import cache
from importlib import resources

from classifier.codes.acr import ANATOMY, AXES, PATHOLOGY
from classifier.languages import LANGUAGES
from classifier.word_lists import LanguageWords, installed


@cache
def _source() -> dict[str, dict[str, str]]:
    return tomllib.loads(resources.files(__package__).joinpath("outline.toml").read_text("utf-8"))


def rows() -> list[dict[str, str]]:
    source = _source()
    titles: dict[tuple[str, str], str] = {}
    for area, title in source["area"].items():
        titles |= {(axis, area): title for axis in AXES}
        titles[ANATOMY, area + "0"] = f"{title}, in general"
        titles |= {(PATHOLOGY, area + digits): kind for digits, kind in source["every_area"].items()}
    for axis in AXES:
        titles |= {(axis, node): title for node, title in source[axis].items()}
    return [{"axis": axis, "code": node, "title": title} for (axis, node), title in titles.items()]


def common_pathologies() -> dict[str, str]:
    """The digits after the dot that mean the same in every macro-area, with their titles."""
    return dict(_source()["every_area"])


def keywords_in(lists: LanguageWords, axis: str, node: str) -> list[str]:
    """The words that name a node of the ACR Index besides its title."""
    if own := lists[f"outline.{axis}.{node}"]:
        return own
    if len(node) == 1:
        return lists[f"outline.area.{node}"]
    return lists[f"outline.every_area.{node[1:]}"] if axis == PATHOLOGY else []


def keywords(axis: str, node: str, language: str | None = None) -> list[str]:
    """By the installed word lists, in one language or in all."""
    languages = [each for each in LANGUAGES if language in (None, each)]
    return list(
        dict.fromkeys(word for each in languages for word in keywords_in(installed().of(each), axis, node))
    )
