"""The rules of ACR Index codes: their two axes, their depths, and how typed codes are read.

A whole code such as 05.311 is the anatomy node 05 and the pathology node 0311. A node's depth is
its number of digits, and its first digit is the macro-area that both axes share.
"""

import re
import unicodedata
from dataclasses import dataclass

from classifier.errors import InputError
from classifier.text.phrases import pattern_of
from classifier.translation import gettext as _

ANATOMY = "anatomy"
PATHOLOGY = "pathology"
AXES = (ANATOMY, PATHOLOGY)
AREAS = "0123456789"
LEAST_DEPTH = {ANATOMY: 2, PATHOLOGY: 3}
GREATEST_DEPTH = {ANATOMY: 4, PATHOLOGY: 6}
MOST_WORDS_DISCARDED = 4
NORMAL, UNCLASSIFIED = "11", "99"
"""The pathology digits for an examination that shows nothing, and for a finding that has no others."""

DIGITS = re.compile(r"[0-9]+")
_UNKNOWN = re.compile(r"(^|\.)-1($|\.)")
_SEPARATOR = re.compile(rf"[\s,;/+&|]+(?:{pattern_of('conjunctions')}\s+)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TypedCode:
    """What a code cell holds. An empty cell has neither a code nor a problem."""

    code: str | None = None
    repaired: bool = False
    others: tuple[str, ...] = ()
    problem: str = ""


def too_short(text: str) -> bool:
    """Whether a report has four words or fewer, too few to learn from or to code."""
    words = 0
    for chunk in text.split(maxsplit=200):
        if chunk[0].isalnum() or any(map(str.isalnum, chunk)):
            words += 1
            if words > MOST_WORDS_DISCARDED:
                return False
    return True


def split(whole: str) -> tuple[str, str]:
    """The anatomy node and the pathology node of a whole code."""
    anatomy, _, pathology = whole.partition(".")
    return anatomy, anatomy[:1] + pathology


def join(anatomy: str, pathology: str) -> str:
    if anatomy[:1] != pathology[:1]:
        message = _(
            "The anatomy {anatomy} and the pathology {pathology} are in different macro-areas. "
            "Choose both from the same one."
        )
        raise InputError(message.format(anatomy=anatomy, pathology=pathology))
    return f"{anatomy}.{pathology[1:]}"


def tidy(typed: str) -> str:
    """A typed cell with plain digits, dots for decimal commas, and no space around its dots."""
    text = unicodedata.normalize("NFKC", typed).replace("\u2212", "-").strip()
    if "." not in text:
        text = re.sub(r"([0-9]+),(-?[0-9]+)", r"\1.\2", text)
    # In "60.21 .341" the space parts two codes, so only a side without a dot is closed up.
    return re.sub(r"(?<![0-9.])([0-9]+)\s*\.\s*([0-9]+)(?![0-9]*\.[0-9])", r"\1.\2", text)


def sides(code: str) -> tuple[str, str]:
    """The digits before and after the dot of one tidied code."""
    anatomy, dot, pathology = code.partition(".")
    has_anatomy, has_pathology = DIGITS.fullmatch(anatomy), DIGITS.fullmatch(pathology)
    if has_anatomy and has_pathology:
        return anatomy, pathology
    if _UNKNOWN.search(code):
        problem = _('the code "{code}" is marked as unknown (-1)')
    elif has_anatomy and not dot:
        problem = _('the code "{code}" has no pathology part and no dot')
    elif has_anatomy and not pathology:
        problem = _('the code "{code}" has no pathology part')
    elif has_pathology and not anatomy:
        problem = _('the code "{code}" has no anatomy part')
    else:
        problem = _('"{code}" is not an ACR code, which is digits, a dot and digits, as in 05.311')
    raise InputError(problem.format(code=code))


def repair(anatomy: str, pathology: str) -> tuple[str, str]:
    """Lengthen one-digit sides by the three rules of Baccianella et al., section 4.1.1."""
    if len(anatomy) == 1:
        anatomy += "0"
    if len(pathology) == 1:
        pathology += "1" if pathology == "1" else "9"
    return anatomy, pathology


def as_code(axis: str, node: str) -> str:
    """A node, or its generic child if it is too shallow to be a code. One of another scheme's axis stays as it is."""
    if axis == ANATOMY:
        return repair(node, "")[0]
    return node[:1] + repair("", node[1:])[1] if axis == PATHOLOGY else node


def codes_in(cell: str) -> list[str]:
    """The codes of a cell, tidied, with the principal code first."""
    return [code for code in _SEPARATOR.split(tidy(cell)) if code]
