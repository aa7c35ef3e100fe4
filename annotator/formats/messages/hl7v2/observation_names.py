"""What OBX-3 stands for: a section, the name of a finding, or only the title of the report."""

from annotator.formats.documents.language_words import MESSAGE_WORDS
from annotator.formats.messages.headings import header_kind, section_header, standard_header
from annotator.formats.messages.hl7v2.observations import Concept
from annotator.formats.vocabulary import word_set
from classifier.caches import remember_text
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
_NAMES_A_TEXT = MESSAGE_WORDS.compile(r"\b(?:gdt|<hl7.report>)\b")
_MAY_NAME_A_TEXT = word_set("messages", "hl7.report_if_alone") | {"obx"}
_JOINED_TO_ORGAN = MESSAGE_WORDS.compile("<hl7.joined_to_organ>")


@remember_text(100_000)
def header_of(concept: Concept) -> str:
    """The header of the section that the observation is, if it is one."""
    code = concept.code
    if header := _SUFFIXES.get(concept.suffix) or _SUFFIXES.get(code.upper()):
        return header
    standard = standard_header(code)
    if standard in _FIXED_HEADERS:
        return standard
    for label in (concept.name, code):
        header = section_header(label, code).upper()
        # The "Presentation" of a fetus is no history.
        is_label = not standard and normalise_header(header) in in_any_language("headers.also_labels")
        if header and header_kind(header) != FINDINGS and not is_label:
            return header
    return ""


@remember_text(100_000)
def names_a_text(label: str) -> bool:
    """Whether a label says only that this is the report, or its findings."""
    name = normalise_header(label)
    if _NAMES_A_TEXT.search(name) or _MAY_NAME_A_TEXT.issuperset(name.split()):
        return True
    return header_kind(label) == FINDINGS and not mentions_anatomy(label)


@remember_text(100_000)
def names_an_exam(label: str) -> bool:
    return any(is_title(label, language) for language in LANGUAGES)


def mentions_anatomy(label: str) -> bool:
    words = _JOINED_TO_ORGAN.sub(" ", normalise_header(label)).split()
    return not in_any_language("titles.organs", "sides.left", "sides.right").isdisjoint(words)


def is_anatomy(label: str) -> bool:
    """Whether a label names a part of the body and nothing else."""
    is_organ = any(is_organ_label(normalise_header(label), language) for language in LANGUAGES)
    return is_organ and mentions_anatomy(label) and not names_an_exam(label)
