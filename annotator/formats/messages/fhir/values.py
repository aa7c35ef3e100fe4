"""The value of a FHIR Observation or of one of its components, in words."""

import re

from annotator.formats.messages.fhir.elements import Concept, Element
from annotator.formats.messages.phrases import named_value

_QUANTITIES = ("valueQuantity", "valueAge", "valueDuration", "valueDistance", "valueCount")
_PLAIN = (
    "valueInteger",
    "valueDecimal",
    "valueDateTime",
    "valueDate",
    "valueTime",
    "valueInstant",
    "valueCode",
)
_INTERPRETATIONS = {
    "N": "Normal",
    "A": "Abnormal",
    "AA": "Critical abnormal",
    "H": "High",
    "HH": "Critical high",
    "L": "Low",
    "LL": "Critical low",
    "POS": "Positive",
    "NEG": "Negative",
    "DET": "Detected",
    "ND": "Not detected",
    "IND": "Indeterminate",
    "E": "Equivocal",
    "B": "Better",
    "W": "Worse",
    "U": "Increased",
    "D": "Decreased",
}
_STRUCK = re.compile(r"(?<![~\\])~~(?=[^\s~])(?:[^~\n]|~(?!~)){1,2000}(?<=\S)~~ ?")
_STRESSED = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,3})(?=[^\s*_])([^*_\n]{1,2000})(?<=[^\s\\])\1(?![\w*])")
_HEADING = re.compile(r"^#{1,6} +", re.M)
_ESCAPE = re.compile(r"\\([\\`*_{}\[\]()#+.!<>~|-])")


def without_struck(markdown: str) -> str:
    return _STRUCK.sub("", markdown)


def markdown_text(markdown: str) -> str:
    """Only the marks that would mislead or hide a header are taken out. The rest reads as it is."""
    text = _STRESSED.sub(r"\2", _HEADING.sub("", without_struck(markdown)))
    return _ESCAPE.sub(r"\1", text).strip()


def value_text(owner: Element) -> str:
    """Empty where there is none, or none of a type that has words."""
    if "valueBoolean" in owner:
        return "present" if owner.boolean("valueBoolean") else "absent"
    period = owner.child("valuePeriod")
    return (
        owner.verbatim("valueString")
        or owner.text(*_PLAIN)
        or markdown_text(owner.text("valueMarkdown"))
        or owner.concept("valueCodeableConcept", "valueCoding").words_or_code
        or _quantity(owner.child(*_QUANTITIES))
        or _range(owner.child("valueRange"))
        or _ratio(owner.child("valueRatio"))
        or _span(period.text("start"), period.text("end"), "from ", "until ")
        or owner.child("valueReference").text("display")
    )


def absence_text(owner: Element) -> str:
    """Never a bare "absent" or "negative", which would be read as a finding."""
    reason = owner.concept("dataAbsentReason")
    words = reason.words or reason.words_or_code.replace("-", " ")
    return f"no value ({words})" if words else ""


def interpretation_text(concept: Concept) -> str:
    known = [_INTERPRETATIONS[code] for code in concept.codes if code in _INTERPRETATIONS]
    return concept.words or next(iter(known), concept.words_or_code)


def _quantity(quantity: Element) -> str:
    return named_value("", quantity.text("value"), quantity.text("unit", "code"), quantity.text("comparator"))


def _range(limits: Element) -> str:
    return _span(_quantity(limits.child("low")), _quantity(limits.child("high")), "≥", "≤")


def _span(low: str, high: str, at_least: str, at_most: str) -> str:
    if low and high:
        return f"{low} to {high}"
    if low:
        return at_least + low
    return at_most + high if high else ""


def _ratio(ratio: Element) -> str:
    terms = [_quantity(ratio.child(key)) for key in ("numerator", "denominator")]
    has_units = any(" " in term for term in terms)
    separator = " / " if has_units else ":"
    return separator.join(terms) if all(terms) else ""
