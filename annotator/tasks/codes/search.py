"""What the coding page's search box finds."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from annotator.tasks.codes.options import Option, WholeCode, option, whole
from classifier.codes.acr import UNCLASSIFIED
from classifier.codes.scheme import PATHOLOGY, Scheme
from classifier.errors import InputError
from classifier.word_lists import WordLists

RESULTS = 7


class Results(NamedTuple):
    found: Sequence[tuple[str, list[Option]]] = ()
    """The matching nodes of each axis that has any."""
    typed: Sequence[WholeCode] = ()
    """The whole codes that the digits may mean."""
    illegal: str = ""
    """Why they mean none."""


def find_codes(
    scheme: Scheme, word_lists: WordLists, query: str, area: str, pauses: Sequence[int]
) -> Results:
    """`area` is the macro-area already chosen, and `pauses` are the places in `query` where typing paused."""
    if not query:
        return Results()
    matches = {axis: _matches(scheme, word_lists, axis, query, area) for axis in scheme.axes}
    found = [(axis, options) for axis, options in matches.items() if options]
    # Digits are taken for a whole code, which the tree need not list. An ACR code without its dot may be one side.
    has_digits = any(character.isdigit() for character in query)
    is_one_side = scheme.is_acr and "." not in query.strip(".") and bool(found)
    # "type 2 diabetes" has a digit too.
    is_phrase = (
        not scheme.is_acr and bool(found) and any(len(word) > 3 and word.isalpha() for word in query.split())
    )
    if not has_digits or is_one_side or is_phrase:
        return Results(found)
    try:
        return Results(found, typed=[whole(scheme, code) for code in _typed_codes(scheme, query, pauses)])
    except InputError as error:
        # "K3" is only the start of the codes that were found.
        return Results(found, illegal="" if scheme.is_icd10 and found else str(error))


def _matches(scheme: Scheme, word_lists: WordLists, axis: str, query: str, area: str) -> list[Option]:
    """Legal nodes. Pathologies of the macro-area already chosen come first."""
    search = partial(scheme.search, axis, query, 2 * RESULTS, word_lists=word_lists)
    near = search(within=area) if axis == PATHOLOGY and area else []
    # "Not classified" answers any finding, and must not hide the node that another macro-area has for it.
    is_answered = any(node != area + UNCLASSIFIED for node in near)
    nodes = dict.fromkeys(near if is_answered else near + search())
    return [option(scheme, axis, node) for node in nodes if scheme.is_legal(axis, node)][:RESULTS]


def _typed_codes(scheme: Scheme, query: str, pauses: Sequence[int]) -> list[str]:
    """The legal codes that may be meant. The digits before each of the `pauses` may have been picks."""
    codes = set()
    for start in {0, *pauses}:
        with suppress(InputError):
            codes.add(scheme.check(query[start:]))
    if not codes:
        # This raises, and says what is wrong with all that was typed.
        return [scheme.check(query)]
    return sorted(codes, key=len)
