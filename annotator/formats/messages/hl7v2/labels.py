"""What OBX-3 stands for: a section, the name of a finding, or only the title of the report."""

import re
from functools import lru_cache

from annotator.formats.messages.headings import header_kind, section_header, standard_header
from annotator.formats.messages.hl7v2.observations import Concept
from classifier.document import FINDINGS
from classifier.text import LANGUAGES, normalise_header
from classifier.text.headers import is_organ_label, is_title

# The suffixes by which HL7 names the parts of a narrative report.
_SUFFIXES = {
    "IMP": "IMPRESSION",
    "REC": "RECOMMENDATION",
    "ADT": "ADDENDUM",
    "ADN": "ADDENDUM",
    "TCM": "TECHNOLOGIST COMMENT",
}
# Whatever the sender calls these, they read as their suffixes do.
_FIXED_HEADERS = ("FINDINGS", "IMPRESSION", "RECOMMENDATION")
_NAMES_A_TEXT = re.compile(
    r"\b(?:reports?|rpt|te?xt[eo]?|narrative|notes?|documents?|dictation|transcription|line|display|gdt|body$"
    r"|rad(?:iology)?|imaging|study|referto|testo|informe|compte rendu|cr|\w*bericht|\w*befund(?:text)?)\b"
)


@lru_cache(maxsize=4096)
def header_of(concept: Concept) -> str:
    """The header of the section that the observation is, if it is one."""
    code, suffix, name, _ = concept
    if header := _SUFFIXES.get(suffix) or _SUFFIXES.get(code.upper()):
        return header
    standard = standard_header(code)
    if standard in _FIXED_HEADERS:
        return standard
    for label in (name, code):
        header = section_header(label, code).upper()
        if header and header_kind(header) != FINDINGS:
            return header
    return ""


@lru_cache(maxsize=4096)
def is_report_title(label: str) -> bool:
    """Whether a label names an examination or a text, and so nothing that was found."""
    name = normalise_header(label)
    if not name or _NAMES_A_TEXT.search(name) or header_kind(label) == FINDINGS:
        return True
    return any(is_title(label, language) for language in LANGUAGES)


def is_anatomy(label: str) -> bool:
    return any(is_organ_label(normalise_header(label), language) for language in LANGUAGES)
