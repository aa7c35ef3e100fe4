"""The starter outline: what coded cases and papers show of the ACR Index, in our own words (see outline.toml)."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any

from classifier.codes.acr import ANATOMY, AREAS, AXES, PATHOLOGY

Titles = dict[tuple[str, str], str]
"""By axis and node."""


@cache
def _source() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("outline.toml").read_text("utf-8"))


def _below_the_areas(source: Mapping[str, Any]) -> Titles:
    found = {(ANATOMY, node): title for node, title in source[ANATOMY].items()}
    for areas, named in {" ".join(AREAS): source["every_area"], **source.get(PATHOLOGY, {})}.items():
        for area in areas.split():
            found |= {(PATHOLOGY, area + digits): title for digits, title in named.items()}
    return found


def titles() -> Titles:
    found: Titles = {}
    for area, title in _source()["area"].items():
        found |= {(axis, area): title for axis in AXES}
        found[ANATOMY, area + "0"] = f"{title}, in general"
    return found | _below_the_areas(_source())


def former_titles() -> Titles:
    """Those that earlier releases gave, where they differ."""
    return _below_the_areas(_source()["former"])


def rows() -> list[dict[str, str]]:
    return [{"axis": axis, "code": node, "title": title} for (axis, node), title in titles().items()]


def common_pathologies() -> dict[str, str]:
    """The digits after the dot that mean the same in every macro-area, with their titles."""
    return dict(_source()["every_area"])
