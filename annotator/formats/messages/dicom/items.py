"""One content item of a DICOM structured report: whether it is shown, its name and its value."""

import re

from annotator.formats.dates import plain_date, time_of_day
from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.code_meanings import term
from annotator.formats.messages.dicom.file import Attributes
from annotator.formats.messages.headings import header_kind, standard_header
from annotator.formats.messages.phrases import named_value
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text.headers import ADDENDUM, RECOMMENDATION, exact_kind, normalise_header
from classifier.text.phrases import in_any_language

SUBJECT_NAME, SUBJECT_ID, SUBJECT_BIRTH_DATE = "121029", "121030", "121031"
_ABOUT_THE_PATIENT = ("121028", SUBJECT_NAME, SUBJECT_ID, SUBJECT_BIRTH_DATE)
_ABOUT_LANGUAGE = ("121045", "121046", "121047", "121048", "121049", "121050", "121051")
_CONTEXT = ("HAS OBS CONTEXT", "HAS ACQ CONTEXT")
# Tracking identifier, fetus number and fetus ID: the context that says which of several is measured.
_WHICH_ONE = ("112039", "121037", "11951-1")
_FINDING = "121071"
_PROSE_SECTIONS = (HISTORY, FINDINGS, CONCLUSION, RECOMMENDATION, ADDENDUM)
_ANY_TEXT = MESSAGE_WORDS.compile(r"(?:<dicom.before_text> )?<dicom.text>(?: (?:<dicom.after_text>|\d+))?")
_MEASURES = MESSAGE_WORDS.compile("<dicom.before_value>")


def is_shown(item: Attributes) -> bool:
    code = item.code()
    if not item.text("ValueType") or code.value in _ABOUT_THE_PATIENT + _ABOUT_LANGUAGE:
        return False
    if item.text("RelationshipType") not in _CONTEXT or code.value in _WHICH_ONE:
        return True
    # Some writers file the history, or the report itself, as context.
    return item.text("ValueType") == "TEXT" and header_kind(item_name(item)) in _PROSE_SECTIONS


def item_name(item: Attributes, *, trust_code: bool = True) -> str:
    """Its own, unless its code names a section in words that the splitter does not know."""
    code = item.code()
    name = code.meaning.rstrip(": ")
    standard = standard_header(code.value) or ("Finding" if code.value == _FINDING else "")
    # Other schemes' codes may have the same digits.
    if not standard or code.scheme not in ("DCM", "LN", "") or header_kind(name):
        return name
    if not trust_code or _names_a_place(name):
        return name
    return standard.capitalize()


def _names_a_place(name: str) -> bool:
    places = in_any_language("titles.organs", "sides.left", "sides.right", "sides.both")
    return not places.isdisjoint(normalise_header(name).split())


def is_generic(item: Attributes, name: str, section: str) -> bool:
    """Whether its name says no more than the header of the section that it stands in."""
    words = normalise_header(name)
    if _ANY_TEXT.fullmatch(words):
        return True
    kind, within = header_kind(name), header_kind(section) or FINDINGS
    if item.text("ValueType") == "NUM" or not kind:
        return False
    # "Left breast findings" and "BI-RADS assessment" say more.
    is_bare = " " not in words and exact_kind(words, "en", of_field=True) in _PROSE_SECTIONS
    repeats_section = kind == within and (is_bare or standard_header(item.code().value))
    if repeats_section and not _names_a_place(name):
        return True
    return is_bare and kind == FINDINGS and item.text("ValueType") != "CONTAINER"


def leads_on(text: str) -> bool:
    """Whether the text breaks off where a value belongs, as "The nodule measures" does."""
    words = normalise_header(text[-40:]).split()
    last = words[-1] if words else ""
    is_linking = last in in_any_language("stop_words") or bool(_MEASURES.fullmatch(last))
    return text.endswith((":", "=", "<", ">")) or is_linking


def item_value(item: Attributes) -> str:
    """Names of people, references to images and coordinates have no place in the text."""
    match item.text("ValueType"):
        case "TEXT":
            return item.text("TextValue")
        case "CODE":
            return _concept(item, "ConceptCodeSequence")
        case "NUM":
            return _number(item)
        case "DATE":
            return str(plain_date(item.text("Date")) or item.text("Date"))
        case "TIME":
            return ":".join(re.findall(r"\d\d", item.text("Time").partition(".")[0]))
        case "DATETIME":
            return _date_and_time(item.text("DateTime"))
        case _:
            return ""


def _concept(item: Attributes, keyword: str) -> str:
    code = item.code(keyword)
    return code.meaning or term(code.value)


def _number(item: Attributes) -> str:
    measured = item.first("MeasuredValueSequence")
    numbers = measured.values("NumericValue") or measured.values("FloatingPointValue")
    unit = measured.code("MeasurementUnitsCodeSequence")
    # In UCUM the code is the unit's symbol. Other schemes may number their units.
    is_symbol = unit.value and (unit.scheme == "UCUM" or not re.search(r"\d{3}", unit.value))
    value = named_value("", ", ".join(numbers), unit.value if is_symbol else unit.meaning)
    qualifier = _concept(item, "NumericValueQualifierCodeSequence")
    return f"{value} ({qualifier})" if value and qualifier else value or qualifier


def _date_and_time(value: str) -> str:
    date, time = plain_date(value), time_of_day(value)
    if not date:
        return value
    return f"{date} {time[:2]}:{time[2:4]}" if int(time) else str(date)
