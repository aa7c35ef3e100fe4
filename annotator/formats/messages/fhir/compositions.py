"""FHIR Compositions: their sections as text, and the DiagnosticReports that they point to."""

from collections.abc import Iterator

from annotator.formats.messages.fhir.elements import Element
from annotator.formats.messages.fhir.observations import observation_blocks, section_code, site_text
from annotator.formats.messages.fhir.parts import Block, Parts, as_sections
from annotator.formats.messages.fhir.store import Resource
from annotator.formats.messages.headings import headed, header_kind, section_header
from annotator.formats.sections import opening_kind
from classifier.document import HISTORY
from classifier.text.headers import COMPARISON
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# The DICOM object catalogue lists images, and is not meant to be shown.
_CATALOGUE = "121181"
_NO_ENTRY = gettext_noop(
    "A section's entry is not in the import, or is of a type that is not read, and was left out."
)


def composition_text(composition: Resource, parts: Parts) -> str:
    parts.check_modifiers(composition)
    return as_sections(_sections(composition, composition, parts), "\n\n") or parts.narrative(composition)


def _title(section: Element) -> str:
    return section.text("title").rstrip(": ")


def _header(section: Element) -> str:
    """Empty if it is no section that the splitter knows."""
    code = section.concept("code")
    return section_header(_title(section) or code.words, section_code(code))


def _sections(owner: Element, composition: Resource, parts: Parts) -> list[Block]:
    blocks = []
    for section in owner.children("section"):
        code, title, header = section.concept("code"), _title(section), _header(section)
        if _CATALOGUE in code.codes:
            continue
        parts.check_modifiers(section)
        text = parts.narrative(section)
        first_line, _newline, rest = text.partition("\n")
        text = rest if first_line.rstrip(": ").lower() == title.lower() else text
        # The narrative is what the author signed, and the entries are the same in coded form.
        text = text or _entries(section, composition, parts)
        inner = _sections(section, composition, parts)
        if not text and not inner:
            continue
        name = title if header else title or code.words
        if name and not header_kind(name):
            text = f"{name}: {text}".rstrip()
        text = f"{header}:" if header and not text else headed(header, text)
        kind = header_kind(header) or opening_kind(text)
        if text:
            blocks.append(Block(kind, text, is_named=bool(name)))
        blocks += [block.within(kind) for block in inner]
    return blocks


def _entries(section: Element, composition: Resource, parts: Parts) -> str:
    lines = []
    for entry in section.children("entry"):
        found = parts.store.follow(entry, composition, "Observation", "Condition", "DiagnosticReport")
        if not found:
            parts.note_gap(_(_NO_ENTRY))
        elif found.kind == "Observation":
            lines += [block.text for block in observation_blocks([entry], composition, parts)]
        elif found.kind == "Condition":
            lines.append(_condition(found, parts))
    return "\n".join(filter(None, lines))


def _condition(condition: Resource, parts: Parts) -> str:
    certainty, course = (condition.concept(key).code for key in ("verificationStatus", "clinicalStatus"))
    if certainty == "entered-in-error":
        parts.warn(_("A Condition that was entered in error was left out."))
        return ""
    states = [state for state in (certainty, course) if state not in ("confirmed", "active")]
    detail = ", ".join(filter(None, [site_text(condition, parts), *states]))
    name = condition.concept("code").words_or_code
    return f"{name} ({detail})" if detail else name


def report_links(owner: Element) -> Iterator[Element]:
    """The references by which a Composition or a DocumentReference may name its DiagnosticReport."""
    yield from owner.child("context").children("related")
    yield from owner.children("entry")
    for extension in owner.extensions("diagnosticReport"):
        yield from extension.children("valueReference")
    for section in owner.children("section"):
        # In these, it would be an earlier report.
        if header_kind(_header(section)) not in (COMPARISON, HISTORY):
            yield from report_links(section)
