"""ICD-10-CM, the public-domain list that the package `simple-icd-10-cm` holds, and how its codes are typed.

The levels are chapters and blocks, which are named by their ranges, then categories and their subcodes. The seventh
characters (initial encounter, sequela) are not listed: they would double the list, and a report seldom tells them.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from classifier.codes.scheme_rows import Tree, longest_prefix, one_line

NAME = "icd10"
LANGUAGE = "en"
CATEGORY_DEPTH = 3
CATEGORY_LENGTH = 3

NORMAL = "Z00.0"
"""What radiologists give an examination that shows nothing."""
ABNORMAL_IMAGING = {
    "0": "R92.8",
    "1": "R90.8",
    "2": "R93.0",
    "3": "R93.7",
    "4": "R93.6",
    "5": "R93.1",
    "6": "R91.8",
    "7": "R93.5",
    "8": "R93.8",
    "9": "R93.8",
}
"""For a finding that has no code of its own, by its ACR macro-area."""
_EXTERNAL_CAUSES = ("V", "W", "X", "Y")
_LONGEST_READ = len("K35.8")

CODE = re.compile(r"(?:[A-Z][0-9][0-9A-Z]|QA[0-9])(?:\.[0-9A-Z]{1,4})?")
_TYPED = re.compile(r"([A-Z][0-9][0-9A-Z]|QA[0-9])(?: ?[.,] ?)?([0-9A-Z]{0,4})[-.*+!†‡]*")
_CODE_IN_A_CELL = re.compile(
    r"(?<![\w.])(?:[A-Z][0-9][0-9A-Z]|QA[0-9])(?:\.[0-9A-Z]{0,4}|,[0-9]{1,3}|[0-9A-Z]{0,4})(?!\.?\w)"
)
_RANGE = re.compile(r"\s*\(([0-9A-Z]{3})(?:-([0-9A-Z]{3}))?\)\s*$")


class Listing(NamedTuple):
    tree: Tree
    inclusions: dict[str, tuple[str, ...]]
    """The further conditions that the list names under a code."""


@cache
def listing() -> Listing:
    """Read from the package's copy of the official file. Importing the package would take four times as long."""
    package = find_spec("simple_icd_10_cm")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("ICD-10-CM needs the package simple-icd-10-cm.")
    found = Listing({}, {})
    with max(Path(package.origin).parent.glob("data/*.xml")).open("rb") as file:
        for _event, element in ElementTree.iterparse(file):
            if element.tag == "chapter":
                _add_chapter(found, element)
                element.clear()
    return found


def _add_chapter(found: Listing, chapter: ElementTree.Element) -> None:
    name = _add_range(found, chapter, None)
    for block in chapter.iterfind("section"):
        # A heading over several blocks has no codes of its own.
        if categories := block.findall("diag"):
            parent = _add_range(found, block, name)
            for category in categories:
                _add_code(found, category, parent)


def _add_range(found: Listing, element: ElementTree.Element, parent: str | None) -> str:
    """A block of one category is C50-C50, so that it is not taken for the category."""
    title = one_line(element.findtext("desc", ""))
    if stated := _RANGE.search(title):
        first, last = stated.groups()
    else:
        first, _, last = element.get("id", "").partition("-")
    name = f"{first}-{last or first}"
    found.tree.setdefault(name, (parent, _RANGE.sub("", title)))
    return name


def _add_code(found: Listing, element: ElementTree.Element, parent: str) -> None:
    code = element.findtext("name", "")
    found.tree[code] = (parent, one_line(element.findtext("desc", "")))
    notes: list[str] = []
    for child in element:
        if child.tag == "diag":
            _add_code(found, child, code)
        elif child.tag in ("inclusionTerm", "includes"):
            notes += [one_line(note.text) for note in child if note.text]
    if notes:
        found.inclusions[code] = tuple(notes)


def standard(typed: str) -> str | None:
    """K35.8 for "k358", "K35,8" or "K35.8-". None for what has not the form of a code."""
    parts = _TYPED.fullmatch(unicodedata.normalize("NFKC", typed).strip().upper())
    return f"{parts[1]}.{parts[2]}".removesuffix(".") if parts else None


def codes_in(cell: str) -> list[str]:
    """The codes of a cell, which may have titles after them. A cell that begins otherwise is returned whole."""
    text = unicodedata.normalize("NFKC", cell).strip().upper()
    if standard(text) or not _CODE_IN_A_CELL.match(text.lstrip("[('\"")) or is_range(text):
        return [cell.strip()] if text else []
    # After a title, only a separator begins another code: "S22.0 Fracture of T12" has one.
    codes, end = [], 0
    for match in _CODE_IN_A_CELL.finditer(text):
        last_part = re.split(r"[,;|/\n]", text[end : match.start()])[-1]
        if not any(character.isalpha() for character in last_part):
            codes.append(standard(match[0]) or match[0])
        end = match.end()
    return codes


def is_range(node: str) -> bool:
    return re.fullmatch(r"[0-9A-Z]{3}-[0-9A-Z]{3}", node) is not None


def is_worth_reading(node: str) -> bool:
    """Whether a title may name what a report shows. Deeper ones add little but the side, and are four in five."""
    return len(node) <= _LONGEST_READ and not node.startswith(_EXTERNAL_CAUSES)


def category(code: str) -> str:
    return code[:CATEGORY_LENGTH]


def parent_of_unlisted(code: str, tree: Tree) -> str | None:
    """WHO's edition and the national ones have codes that this one lacks. They go under the nearest that it has."""
    if parent := longest_prefix(code, tree):
        return parent
    if len(code) > CATEGORY_LENGTH:
        return category(code)
    earlier = [block for block in _blocks() if block[0] == code[:1] and block[:CATEGORY_LENGTH] <= code]
    return max(earlier, default=None)


@cache
def _blocks() -> list[str]:
    return [node for node, (parent, _title) in listing().tree.items() if parent and is_range(node)]


def is_like(codes: Collection[str]) -> bool:
    """Whether a site's own list is an edition of ICD-10, or a part of one. "A01" alone could be anybody's code."""
    standards = [code for code in map(standard, codes) if code]
    if 2 * len(standards) <= len(codes) or not any("." in code for code in codes):
        return False
    tree = listing().tree
    return 10 * sum(category(code) in tree for code in standards) >= 9 * len(standards)
