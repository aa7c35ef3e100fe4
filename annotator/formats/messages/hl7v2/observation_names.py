"""What OBX-3 stands for: a section, the name of a finding, or only the title of the report."""

import re
from functools import lru_cache

from annotator.formats.messages.headings import header_kind, section_header, standard_header
from annotator.formats.messages.hl7v2.observations import Concept
from classifier.document import FINDINGS
from classifier.text import LANGUAGES, normalise_header
from classifier.text.headers import is_organ_label, is_title
from classifier.text.phrases import in_any_language

# The suffixes by which HL7 names the parts of a narrative report.
_SUFFIXES = {
    "IMP": "IMPRESSION",
    "REC": "RECOMMENDATION",
    "ADT": "ADDENDUM",
    "TCM": "TECHNOLOGIST COMMENT",
}
# Whatever the sender calls these, they read as their suffixes do.
_FIXED_HEADERS = ("FINDINGS", "IMPRESSION", "RECOMMENDATION")
_NAMES_A_TEXT = re.compile(
    r"\b(?:reports?|rpt|te?xt[eo]?|narrative|documents?|dictation|transcription|display|gdt"
    r"|referto|testo|informe|compte rendu|\w*bericht|befundtext)\b"
)
# These name a text only when they stand alone: "Central line" and "Body habitus" are findings.
_MAY_NAME_A_TEXT = frozenset(
    ("note", "notes", "line", "body", "rad", "radiology", "imaging", "study", "cr", "obx", "main", "final")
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
        # The "Presentation" of a fetus is no history.
        is_label = not standard and normalise_header(header) in in_any_language("headers.also_labels")
        if header and header_kind(header) != FINDINGS and not is_label:
            return header
    return ""


@lru_cache(maxsize=4096)
def names_a_text(label: str) -> bool:
    """Whether a label says only that this is the report, or its findings."""
    name = normalise_header(label)
    if _NAMES_A_TEXT.search(name) or _MAY_NAME_A_TEXT.issuperset(name.split()):
        return True
    return header_kind(label) == FINDINGS and not mentions_anatomy(label)


@lru_cache(maxsize=4096)
def names_an_exam(label: str) -> bool:
    return any(is_title(label, language) for language in LANGUAGES)


def mentions_anatomy(label: str) -> bool:
    # German writes an organ and its findings as one word.
    words = normalise_header(label).replace("befund", " ").split()
    return any(
        not in_any_language(key).isdisjoint(words) for key in ("titles.organs", "sides.left", "sides.right")
    )


def is_anatomy(label: str) -> bool:
    """Whether a label names a part of the body and nothing else."""
    is_organ = any(is_organ_label(normalise_header(label), language) for language in LANGUAGES)
    return is_organ and mentions_anatomy(label) and not names_an_exam(label)
