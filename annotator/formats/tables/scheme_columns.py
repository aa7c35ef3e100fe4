"""Which column of a scheme file is which, by the names in each language's `scheme_columns.toml`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotator.formats import vocabulary
from classifier.languages import LANGUAGES
from classifier.text.words import fold_accents

_FILE = "scheme_columns"
# For each role, the lists of its names, those to be preferred first.
_ROLE_LISTS = {
    "code": "code key identifier",
    "title": """title label name denomination meaning description descriptor term diagnosis wording rubric text
        definition""",
    "parent": "parent broader",
    "axis": "axis",
}
_SUBJECTS = vocabulary.word_set(_FILE, "title.term", "title.diagnosis")
_SCHEME = re.compile(rf"acr|(radlex|snomed|{vocabulary.any_word(_FILE, 'schemes')})[0-9]*(cm|gm)?")
# As in ICD-10-CM, ICD-10-GM, SNOMED CT and "title_fr".
_EDITIONS = {"cm", "gm", "ct", *LANGUAGES}
_QUALIFIERS = vocabulary.word_set(_FILE, "qualifiers") | _EDITIONS
_AXES = {name: axis for axis in ("anatomy", "pathology") for name in vocabulary.word_list(_FILE, axis)}
_RANK_OF_A_FURTHER_WORD = 0.1


class _Use(NamedTuple):
    role: str
    rank: float
    """Among the columns of that role, the lowest being best."""


def _listed_uses() -> dict[str, _Use]:
    uses: dict[str, _Use] = {}
    for role, lists in _ROLE_LISTS.items():
        keys = [f"{role}.{name}" for name in lists.split()]
        for rank, word in enumerate(vocabulary.word_list(_FILE, *keys)):
            uses.setdefault(word, _Use(role, rank))
    return uses


_USES = _listed_uses()


def _use(header: str) -> _Use | None:
    """What a column is for. "Chapter title" is for nothing."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    words = re.findall(r"[^\W_]+", fold_accents(spaced.lower()))
    telling = [word for word in words if word not in _QUALIFIERS and not re.fullmatch("[0-9]+", word)]
    names = [word for word in telling if not _SCHEME.fullmatch(word)]
    if telling and not names:
        # It is named after its scheme, as "ICD-10" is, which says more than "ID".
        return _Use("code", _USES["id"].rank - 0.5)
    if not all(name in _USES for name in names):
        return None
    if len(names) > 1:
        names = [name for name in names if name not in _SUBJECTS] or names
    ranks = {_USES[name].role: _USES[name].rank for name in names}
    if len(ranks) > 1:
        # "Parent code" is the parent, and "Code description" the title.
        ranks.pop("code", None)
    if len(ranks) != 1:
        return None
    role, rank = ranks.popitem()
    return _Use(role, rank + _RANK_OF_A_FURTHER_WORD * (len(words) - 1))


def is_known(header: str) -> bool:
    return _use(header) is not None


def scheme_columns(header: Sequence[str]) -> dict[str, int]:
    """The place of the best column for each of the roles code, title, parent and axis that has one."""
    uses = {place: use for place, name in enumerate(header) if (use := _use(name))}
    places: dict[str, int] = {}
    for place in sorted(uses, key=lambda place: uses[place].rank):
        places.setdefault(uses[place].role, place)
    return places


def axis_named(cell: str) -> str:
    return _AXES.get(fold_accents(cell.strip().lower()), cell)
