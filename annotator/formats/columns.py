"""What a column's name says that it holds. The names are in each language's `columns.toml`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from annotator.formats import vocabulary
from annotator.formats.field_labels import Identity, date_rank, identity_of
from annotator.formats.sections import opening_kind
from classifier.caches import remember_text
from classifier.text.words import fold_accents

_LONGEST_NAME = 60
_DERIVED = frozenset({"reference_code", "reference_source", "model_code"})
# For each role, the lists of its names, the most telling first.
_ROLE_LISTS = {
    "id": ("roles.id", "roles.vague_id", "roles.vaguest_id"),
    "text": ("roles.text",),
    "date": ("roles.date",),
    "code": ("roles.code", "roles.vague_code"),
    "annotator": ("roles.annotator",),
    "language": ("roles.language",),
    "patient": ("roles.patient",),
    "line": ("roles.line",),
    "status": ("roles.status",),
}
_FILLERS = vocabulary.word_set("columns", "fillers")
_BEFORE_SECTION = vocabulary.any_word("columns", "before_section")
_AFTER_SECTION = vocabulary.any_word("columns", "after_section")
_AROUND_SECTION = re.compile(f"^{_BEFORE_SECTION} | {_AFTER_SECTION}$", re.IGNORECASE)
_SECTION_KINDS = {
    "history",
    "findings",
    "conclusion",
    "recommendation",
    "addendum",
    "technique",
    "comparison",
}
_DEFAULT_HEADERS = {
    "history": "HISTORY",
    "findings": "FINDINGS",
    "conclusion": "IMPRESSION",
    "text": "FINDINGS",
}


class UsualName(NamedTuple):
    role: str
    rank: int
    """0 for the most telling name of its role."""


class NamedSection(NamedTuple):
    header: str
    kind: str
    """Empty if the name stands for no section."""


@remember_text(100_000)
def name_key(name: str) -> str:
    """A name without what does not matter in it: spaces, case, accents and words such as "of"."""
    words = re.findall(r"[^\W_]+", fold_accents(name.lower()).replace("º", ""))
    return "".join(word for word in words if word not in _FILLERS) or name.strip()


def listed_keys(*lists: str) -> tuple[str, ...]:
    """The `name_key` of each entry of some lists in `columns.toml`."""
    return tuple(name_key(name) for name in vocabulary.word_list("columns", *lists))


def _usual_names() -> dict[str, UsualName]:
    names: dict[str, UsualName] = {}
    for role, lists in _ROLE_LISTS.items():
        for rank, key in enumerate(listed_keys(*lists)):
            names.setdefault(key, UsualName(role, rank))
    return names


USUAL_NAMES = _usual_names()
"""By their `name_key`."""
_NOT_SECTIONS = frozenset(listed_keys("not_sections"))


@remember_text(100_000)
def named_role(name: str) -> str:
    if usual := USUAL_NAMES.get(name_key(name)):
        return usual.role
    if identity_of(name) is Identity.PATIENT_NUMBER:
        return "patient"
    return "date" if date_rank(name) else ""


def looks_identifying(name: str) -> bool:
    return identity_of(name) is not None or named_role(name) == "patient"


def _as_header(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", name)
    return " ".join(spaced.split()).rstrip(" :").upper()


@remember_text(100_000)
def named_section(name: str) -> NamedSection:
    """The section that a column's name stands for, as the splitter knows it."""
    header = _as_header(name)
    may_be_header = len(name) <= _LONGEST_NAME and ":" not in header and name_key(name) not in _NOT_SECTIONS
    if may_be_header:
        for candidate in dict.fromkeys([header, _AROUND_SECTION.sub("", header)]):
            kind = opening_kind(f"{candidate}: Text here.")
            if kind in _SECTION_KINDS:
                return NamedSection(candidate, kind)
    return NamedSection(header, "")


def section_header(name: str, role: str) -> str:
    header, kind = named_section(name)
    return header if role in ("section", kind) else _DEFAULT_HEADERS[role]


def is_known(name: str) -> bool:
    if len(name) > _LONGEST_NAME:
        return False
    return bool(named_role(name) or looks_identifying(name) or named_section(name).kind)


def holds_text(name: str) -> bool:
    if len(name) > _LONGEST_NAME:
        return False
    return named_role(name) == "text" or named_section(name).kind in ("findings", "conclusion")


def derived_by_export(names: Iterable[str]) -> frozenset[str]:
    """Of an exported table of reports, the columns that its study worked out. Any other table has none."""
    return _DERIVED if _DERIVED.issubset(names) else frozenset()
