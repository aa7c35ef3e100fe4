"""A measurement or a coded finding, written as a person would write it."""

import re

from annotator.formats.documents.typography import raised

# UCUM codes that are not what people write.
_UNITS = {
    "1": "",
    "[hnsf'U]": "HU",
    "deg": "°",
    "Cel": "°C",
    "[degF]": "°F",
    "mm[Hg]": "mmHg",
    "cm[H2O]": "cmH2O",
    "[in_i]": "in",
    "[ft_i]": "ft",
    "[lb_av]": "lb",
    "[oz_av]": "oz",
    "[Ch]": "Fr",
    "[iU]": "IU",
    "[IU]": "IU",
    "[ppm]": "ppm",
    "a": "years",
    "mo": "months",
    "wk": "weeks",
    "d": "days",
}
_ANNOTATION = re.compile(r"\{[^{}]*\}")
_OPERATOR = re.compile(r"(/|(?<!\d)\.|\.(?!\d))")
_MICRO = re.compile(r"u(?=(?:m|g|[lL]|s|mol|Gy|Sv|Ci|A|V)\d?$)")
_POWER = re.compile(r"(µm|[mcd]?m|s)([23])")
_POWER_OF_TEN = re.compile(r"10[*^](-?\d+)")


def unit_text(unit: str) -> str:
    """A UCUM code as people write it. Any other unit stays as it is."""
    unit = unit.strip()
    if unit.startswith("{SUV") and "}" in unit:
        return unit[1 : unit.index("}")]
    unit = _ANNOTATION.sub("", unit)
    if unit in _UNITS:
        return _UNITS[unit]
    return "".join(map(_term, _OPERATOR.split(unit))).removesuffix("/")


def _term(term: str) -> str:
    if "[" in term:
        return _UNITS.get(term, term)
    term = _MICRO.sub("µ", term) if term.startswith("u") else term
    if power := _POWER.fullmatch(term):
        return power[1] + raised(power[2])
    if power := _POWER_OF_TEN.fullmatch(term):
        return "×10" + raised(power[1]).replace("-", "⁻")
    return term


def named_value(name: str, value: str, unit: str = "", comparator: str = "") -> str:
    """As in "Nodule size: <4 mm". Any part may be missing, but without a value there is nothing to say."""
    name, value, unit = name.strip().rstrip(": "), value.strip(), unit_text(unit)
    if not value:
        return ""
    comparator = "" if comparator.strip() == "=" else comparator.strip()
    gap = "" if unit in ("", "°") else " "
    said = f"{comparator}{value}{gap}{unit}"
    return f"{name}: {said}" if name else said
