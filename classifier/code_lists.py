"""Several codes as one answer. This is the only place that knows how such an answer is written.

An answer is always one text: its codes joined, the main one first. So a single code is its own list, and whatever
stores, compares or counts answers carries them whole. Records and the API have `code` and `other_codes` instead.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from classifier.errors import InputError
from classifier.translation import gettext as _

if TYPE_CHECKING:
    from classifier.codes.scheme import Scheme

SEPARATOR = ";  "
"""No code holds two spaces in a row, and a page shows them as one."""
LONGEST_ANSWER = 800
"""Room for about seventy ICD-10 codes, and short enough for PostgreSQL to index."""


def codes_of(answer: str) -> list[str]:
    """There are none for a report that cannot be coded."""
    return answer.split(SEPARATOR) if answer else []


def answer_of(codes: Iterable[str]) -> str:
    return SEPARATOR.join(dict.fromkeys(codes))


def main_code(answer: str) -> str:
    return answer.partition(SEPARATOR)[0]


def other_codes(answer: str) -> list[str]:
    return codes_of(answer)[1:]


def all_codes(answers: Iterable[str]) -> set[str]:
    return {code for answer in answers for code in codes_of(answer)}


def readable(answer: str) -> str:
    """For a table's cell or a sentence. An import reads such a cell back."""
    return "; ".join(codes_of(answer))


def nodes_over(scheme: "Scheme", axis: str, answer: str) -> set[str]:
    """The nodes that the report counts under: its codes and their ancestors, each once."""
    return {node for code in codes_of(answer) for node in scheme.path(axis, scheme.parts(code)[axis])}


def check_answer(scheme: "Scheme", answer: str) -> str:
    """With each code in its standard form, and once. One illegal code refuses all."""
    checked = answer_of(scheme.check(code) for code in answer.split(SEPARATOR))
    if len(checked) > LONGEST_ANSWER:
        raise InputError(_("These are too many codes for one report."))
    return checked


def extended(scheme: "Scheme", answer: str, others: Iterable[str]) -> tuple[str, list[str]]:
    """`answer` followed by those of `others` that are legal and have room, and the rest as they were given."""
    left = []
    for other in others:
        try:
            answer = check_answer(scheme, answer_of([*codes_of(answer), other]))
        except InputError:
            left.append(other)
    return answer, left


def apart(keyed: Mapping[str, Any]) -> dict[str, Any]:
    """Something with an answer under `code`, as a record has it. With one code, that is as it is."""
    others = other_codes(keyed.get("code", ""))
    return {**keyed, "code": main_code(keyed["code"]), "other_codes": others} if others else dict(keyed)


def together(scheme: "Scheme", keyed: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `apart`."""
    rest = dict(keyed)
    others = rest.pop("other_codes", None)
    if rest.get("code") and isinstance(others, list):
        rest["code"], _left = extended(scheme, rest["code"], map(str, others))
    return rest
