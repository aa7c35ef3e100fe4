"""Which column of a scheme file is which, by its name in five languages."""

import re
from collections.abc import Sequence

from classifier.text.words import fold_accents

# What a code stands for. Alone such a word names the titles, and "Diagnosis code" names the codes.
_SUBJECTS = "term termine termino terme begriff diagnosis diagnosi diagnostico diagnostic diagnose"
# Within a role, the name to be preferred comes first.
_NAMES = {
    "code": "code codes codice codici codigo codigos cod kode schlussel schlusselnummer clave notation id",
    "title": (
        "title titolo titulo titre titel label etichetta etiqueta libelle intitule bezeichnung "
        "kurzbezeichnung langbezeichnung benennung display name nome nombre nom denominazione denominacion "
        "meaning significato significado signification bedeutung designation "
        "description descrizione descripcion beschreibung kurzbeschreibung desc descr descriptor descrittore "
        f"{_SUBJECTS} dicitura literal rubric klartext kurztext langtext text testo texto texte "
        "definition definizione definicion"
    ),
    "parent": (
        "parent padre genitore pere eltern elterncode elternkode vater obercode oberbegriff ubergeordnet "
        "ubergeordneter broader superior superiore superieur"
    ),
    "axis": "axis asse eje axe achse",
}
_RANKS = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_SCHEME = re.compile(r"acr|(icd|cie|cim|ops|radlex|snomed)[0-9]*(cm|gm)?")
_QUALIFIER = re.compile(
    r"[0-9]+|of|the|di|del|della|de|du|la|des|der|cm|gm|ct|en|it|es|fr|index|concept|value|preferred|"
    r"full|long|short|lung[oa]|estesa|breve|larg[oa]|cort[oa]|longue|courte?|lang|kurz"
)
_AXES = {
    "anatomy": "anatomia anatomie anatomical anatomico anatomique anatomisch",
    "pathology": "patologia pathologie pathological patologico pathologique pathologisch",
}


def _role(header: str) -> tuple[str, float] | None:
    """A column's role, and its rank among the columns of that role. "Chapter title" has none."""
    words = re.findall(r"[^\W_]+", fold_accents(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()))
    telling = [word for word in words if not _QUALIFIER.fullmatch(word)]
    names = [word for word in telling if not _SCHEME.fullmatch(word)]
    if telling and not names:
        # It is named after its scheme, as "ICD-10" is, which says more than "ID".
        return "code", _RANKS["id"][1] - 0.5
    if not all(name in _RANKS for name in names):
        return None
    if len(names) > 1:
        names = [name for name in names if name not in _SUBJECTS.split()] or names
    roles = dict(_RANKS[name] for name in names)
    if len(roles) > 1:
        # "Parent code" is the parent, and "Code description" the title.
        roles.pop("code", None)
    if len(roles) != 1:
        return None
    ((role, rank),) = roles.items()
    return role, rank + 0.1 * (len(words) - 1)


def is_known(header: str) -> bool:
    return _role(header) is not None


def scheme_columns(header: Sequence[str]) -> dict[str, int]:
    """The place of the best column for each of the roles code, title, parent and axis that has one."""
    ranked = sorted(
        (found[1], place, found[0]) for place, name in enumerate(header) if (found := _role(name))
    )
    places: dict[str, int] = {}
    for _, place, role in ranked:
        places.setdefault(role, place)
    return places


def axis_named(cell: str) -> str:
    name = fold_accents(cell.strip().lower())
    return next((axis for axis, names in _AXES.items() if name in names.split()), cell)
