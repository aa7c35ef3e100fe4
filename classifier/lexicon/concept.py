"""One concept of the lexicon, apart from what any language calls it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

ANATOMY = "anatomy"
EXAMINATIONS = "examinations"
QUALITIES = "qualities"
"""What is said of a part or a finding: enlarged, normal, unchanged."""
SIGNS = "signs"
"""What is seen in the images, or complained of."""
DIAGNOSES = "diagnoses"
TREATMENTS = "treatments"
"""Devices and operations."""
ROLES = (ANATOMY, EXAMINATIONS, QUALITIES, SIGNS, DIAGNOSES, TREATMENTS)
FINDING_ROLES = (SIGNS, DIAGNOSES, TREATMENTS)

CRITICAL = "critical"
NOTABLE = "notable"
MINOR = "minor"
HARMLESS = "harmless"
URGENCIES = (CRITICAL, NOTABLE, MINOR, HARMLESS)

RELATIONS = ("kind_of", "part_of", "any", "site", "signs")
_TEXTS = ("urgency", "icd10", "acr")


@dataclass(frozen=True, slots=True)
class Concept:
    """What a file says of a concept. `Lexicon` adds what it inherits."""

    name: str
    role: str
    kind_of: tuple[str, ...] = ()
    part_of: tuple[str, ...] = ()
    any: tuple[str, ...] = ()
    """Any of these at its `site` is this concept: any cyst in the kidney is a renal cyst."""
    site: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    """The concepts that suggest it."""
    urgency: str = ""
    from_mm: float = 0
    """A `site` that measures this much has it."""
    icd10: str = ""
    acr: str = ""
    """For anatomy, its node. For a finding, its pathology digits, without the macro-area's.

    Digits that hold in one macro-area only are written as in a whole code, after any others: "2 3x.711 4x.711".
    """

    @classmethod
    def of(cls, name: str, role: str, fields: Mapping[str, Any]) -> "Concept":
        """From a file's entry, where a relation is names parted by spaces. Raises `ValueError` for a bad one."""
        texts = [fields.get(key, "") for key in (*RELATIONS, *_TEXTS)]
        is_sound = (
            role in ROLES
            and fields.keys() <= {*RELATIONS, *_TEXTS, "from_mm"}
            and all(isinstance(text, str) for text in texts)
            and fields.get("urgency", HARMLESS) in URGENCIES
        )
        if not is_sound:
            raise ValueError(f"The concept {name!r} has a role, field or urgency that is not known.")
        given: dict[str, Any] = {key: tuple(fields[key].split()) for key in RELATIONS if key in fields}
        given |= {key: fields[key] for key in _TEXTS if key in fields}
        return cls(name, role, from_mm=float(fields.get("from_mm", 0)), **given)

    @property
    def is_finding(self) -> bool:
        return self.role in FINDING_ROLES
