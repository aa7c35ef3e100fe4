"""Coded entries in words, for a section that has no narrative."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from annotator.formats.dates import plain_date
from annotator.formats.messages.cda.tree import attribute, words_at
from annotator.formats.messages.headings import header_kind, standard_header
from annotator.formats.messages.phrases import named_value

_STATEMENTS = ("observation", "act", "procedure", "organizer")
_LINKS = ("entry", "entryRelationship", "component")
# References to images and to regions of them.
_NO_FINDINGS = ("DGIMG", "ROIBND", "ROIOVL")
_VOID = ("nullified", "aborted", "cancelled", "obsolete")
_STUDY_AND_SERIES = ("113014", "113015")
_BOOLEANS = {"true": "yes", "false": "no"}
_NO_VALUES = {"UNK": "unknown", "ASKU": "unknown", "NA": "not applicable", "NAV": "not available"}


def entry_lines(holder: Element, kind: str) -> Iterator[str]:
    """A line for each statement in a section of this kind, or within another statement."""
    for link in holder:
        if link.tag not in _LINKS:
            continue
        for statement in link:
            if statement.tag in _STATEMENTS and _stands(statement):
                is_denied = "true" in (statement.get("negationInd"), link.get("negationInd"))
                if line := _line(statement, kind, is_denied):
                    yield line
                yield from entry_lines(statement, kind)


def _stands(statement: Element) -> bool:
    return (
        statement.get("classCode") not in _NO_FINDINGS
        and attribute(statement, "statusCode", "code") not in _VOID
        and attribute(statement, "code", "code") not in _STUDY_AND_SERIES
    )


def _line(statement: Element, kind: str, is_denied: bool) -> str:
    code = attribute(statement, "code", "code")
    name = _concept(statement.find("code"))
    only_titles = code == "ASSERTION" or (kind and kind == header_kind(standard_header(code) or name))
    value = ", ".join(filter(None, map(_value, statement.iterfind("value")))) or words_at(statement, "text")
    name = "" if only_titles else name
    said = named_value(name, value) or (name if statement.tag != "organizer" else "")
    sites = ", ".join(filter(None, map(_concept, statement.iterfind("targetSiteCode"))))
    if said and sites:
        said += f" ({sites})"
    if said and is_denied:
        said += ": absent" if statement.tag == "observation" else ": not done"
    return said


def _concept(code: Element | None) -> str:
    if code is None:
        return ""
    name = (
        code.get("displayName")
        or words_at(code, "originalText")
        or attribute(code, "translation", "displayName")
        or code.get("code", "")
    )
    qualifiers = (_concept(value) for value in code.iterfind("qualifier/value"))
    return ", ".join(filter(None, (name, *qualifiers)))


def _value(value: Element) -> str:
    if value.find("low") is not None or value.find("high") is not None:
        return _interval(value.find("low"), value.find("high"))
    above, below = value.find("numerator"), value.find("denominator")
    if above is not None and below is not None:
        return f"{_value(above)}:{_value(below)}"
    if figure := value.get("value", ""):
        is_time = any(key.endswith("}type") and "TS" in kind for key, kind in value.attrib.items())
        said = str(plain_date(figure) or figure) if is_time else figure
        return named_value("", _BOOLEANS.get(said, said), value.get("unit", ""))
    if value.get("representation") == "B64":
        return ""
    return _concept(value) or words_at(value, ".") or _NO_VALUES.get(value.get("nullFlavor", ""), "")


def _interval(low: Element | None, high: Element | None) -> str:
    least, most = _bound(low), _bound(high)
    if least and most:
        return f"{least} to {most}"
    if low is not None and least:
        return (">" if low.get("inclusive") == "false" else "≥") + least
    if high is not None and most:
        return ("<" if high.get("inclusive") == "false" else "≤") + most
    return ""


def _bound(end: Element | None) -> str:
    return _value(end) if end is not None and end.get("value") else ""
