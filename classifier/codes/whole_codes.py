"""A list of whole ACR codes (05.311), with no axis to tell it from a list of other numbers with a dot."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from classifier.codes import acr
from classifier.codes.scheme import Scheme
from classifier.codes.scheme_rows import FIRST_ROW, row_fault
from classifier.translation import gettext as _

# A whole code, an anatomy alone, or a pathology of one macro-area (6.21, 6x.21) or of all (.21).
_ENTRY = re.compile(r"(?P<anatomy>[0-9]{0,4}|[0-9][xX])(?:\.(?P<pathology>[0-9]{0,7}))?")
_WHOLE = re.compile(r"[0-9]{2,4}\.[0-9]{2,5}")
# ICD-9 has at most three digits before the dot and two after it.
_ICD_9 = re.compile(r"[0-9]{2,3}\.[0-9]{2}")


class Look(Enum):
    ACR = "only ACR codes look like this"
    EITHER = "there is no telling"
    RATHER_NOT = "they could be ACR codes, but look more like ICD-9"
    OTHER = "they are no ACR codes"


def look_of(codes: Sequence[str], *, has_parents: bool) -> Look:
    tidied = [acr.tidy(code) for code in codes]
    whole = [code for code in tidied if _WHOLE.fullmatch(code)]
    all_fit = all(_ENTRY.fullmatch(code) for code in tidied)
    most_are_whole = 2 * len(whole) > len(tidied)
    if not all(_ICD_9.fullmatch(code) for code in whole):
        if all_fit and not has_parents:
            return Look.ACR
        return Look.EITHER if all_fit or most_are_whole else Look.OTHER
    if not whole or not all_fit:
        return Look.OTHER
    # ICD-9's procedures have two digits before the dot too, but a list of them has rows such as 87.4.
    flat_and_whole = len(whole) == len(tidied) and not has_parents
    if flat_and_whole and any(code.index(".") == 2 for code in whole):
        return Look.EITHER
    return Look.RATHER_NOT


class Grown(NamedTuple):
    scheme: Scheme
    untitled: int
    """How many pathologies took no title, because their whole codes have different ones."""


def with_whole_codes(scheme: Scheme, rows: Iterable[Mapping[str, str]]) -> Grown:
    """An ACR scheme with the rows' codes added.

    The trees have no place for the title of a whole code, so it goes to the code's pathology, unless that has
    a row of its own.
    """
    of_all_areas: dict[tuple[str, str], str] = {}
    own: dict[tuple[str, str], str] = {}
    offered: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    whole = []
    for number, row in enumerate(rows, FIRST_ROW):
        if not any(row.values()):
            continue
        anatomy, pathology = _sides(row["code"], number)
        title = row.get("title", "")
        if not pathology:
            own[acr.ANATOMY, anatomy] = title
        elif not anatomy:
            of_all_areas |= {(acr.PATHOLOGY, area + pathology): title for area in acr.AREAS}
        elif len(anatomy) == 1:
            own[acr.PATHOLOGY, anatomy + pathology] = title
        else:
            whole.append(f"{anatomy}.{pathology}")
            if title:
                offered[acr.PATHOLOGY, anatomy[0] + pathology].add(title)
    agreed = {node: next(iter(titles)) for node, titles in offered.items() if len(titles) == 1}
    titles: dict[tuple[str, str], str] = {}
    # Later ones win, but a blank title replaces none.
    for given in (of_all_areas, agreed, own):
        for node, title in given.items():
            titles[node] = title or titles.get(node) or scheme.title(*node)
    untitled = [node for node, several in offered.items() if len(several) > 1 and node not in own]
    return Grown(scheme.with_codes(whole).with_titles(titles), len(untitled))


def _sides(code: str, number: int) -> tuple[str, str]:
    found = _ENTRY.fullmatch(acr.tidy(code))
    if found is None or not (found["anatomy"] or found["pathology"]):
        cause = _(
            '"{code}" is not an ACR code, which is digits, a dot and digits, as in 05.311. '
            "Correct or delete the row."
        )
        raise row_fault(number, cause.format(code=code[:40]))
    return found["anatomy"].rstrip("xX"), found["pathology"] or ""
