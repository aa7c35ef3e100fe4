"""FHIR Observations as lines of a report."""

from annotator.formats import limits
from annotator.formats.documents import without_markup
from annotator.formats.messages.fhir.elements import Concept, Element
from annotator.formats.messages.fhir.parts import Block, Parts
from annotator.formats.messages.fhir.store import Resource
from annotator.formats.messages.fhir.values import (
    absence_text,
    interpretation_text,
    markdown_text,
    value_text,
)
from annotator.formats.messages.headings import header_kind, standard_header
from annotator.formats.messages.phrases import named_value
from annotator.formats.sections import opening_kind
from annotator.formats.versions import read_status
from classifier.document import FINDINGS
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_MISSING = gettext_noop(
    "The report refers to an Observation that is not in the import, or cannot be told from another's."
)
_WITHDRAWN = gettext_noop("An Observation that is cancelled or entered in error was left out.")
_NO_VALUE = gettext_noop("An Observation has no value that can be written as text, and was left out.")
_NO_SITE = gettext_noop("The site of a finding is in a resource that is not in the import, and was left out.")


def observation_blocks(links: list[Element], source: Resource, parts: Parts, depth: int = 0) -> list[Block]:
    if depth > limits.JSON_NESTING:
        message = _("Observations are nested more than {limit} deep. Flatten them.")
        raise InputError(message.format(limit=limits.JSON_NESTING))
    blocks = []
    for link in links:
        observation = parts.store.follow(link, source, "Observation")
        if not observation:
            parts.note_gap(_(_MISSING))
        elif read_status(observation.text("status")) == "withdrawn":
            parts.warn(_(_WITHDRAWN))
            parts.withdrawn.append(value_text(observation))
        elif observation.identity not in parts.seen:
            parts.seen.add(observation.identity)
            blocks += _blocks(observation, parts, depth)
    return blocks


def _blocks(observation: Resource, parts: Parts, depth: int) -> list[Block]:
    name, site = _name(observation.concept("code")), site_text(observation, parts)
    kind, links = header_kind(name), _member_links(observation)
    members = [member.within(kind) for member in observation_blocks(links, observation, parts, depth + 1)]
    said = _statement(observation, parts) or ("" if links else parts.narrative(observation))
    if not (name and site):
        label = name or site
    elif kind:
        label = f"{name}: {site}"  # a side in brackets would hide a header from the splitter
    else:
        label = f"{name} ({site})"
    if said:
        text = f"{label}: {said}" if label else said
    elif links:
        text = f"{label}:" if label and members else ""
    elif name and site and observation.text("status") != "registered":
        # A code with a site and no value is itself the finding.
        text = label
    else:
        parts.note_gap(_(_NO_VALUE))
        text = ""
    if not text:
        return members
    return [Block(kind if label else opening_kind(text), text, is_named=bool(label)), *members]


def _name(concept: Concept) -> str:
    """Its own words, unless its code names a section other than the findings, and they do not."""
    words, standard = concept.words_or_code.rstrip(": "), standard_header(section_code(concept))
    is_needed = header_kind(standard) != FINDINGS or not concept.words
    return standard if standard and is_needed and not header_kind(words) else words


def section_code(concept: Concept) -> str:
    return next(filter(standard_header, concept.codes), "")


def _member_links(observation: Element) -> list[Element]:
    """Before R4, members were one type of related Observation."""
    related = observation.children("related")
    earlier = [link.child("target") for link in related if link.text("type") in ("has-member", "")]
    return [*observation.children("hasMember"), *earlier]


def _statement(observation: Resource, parts: Parts) -> str:
    """Components describe one finding, so they share its line."""
    values = [_value(observation, observation, parts)]
    for component in observation.children("component"):
        name, value = component.concept("code").words_or_code, _value(component, observation, parts)
        values.append(named_value(name, value))
        if not value:
            parts.note_gap(_(_NO_VALUE))
    notes = [markdown_text(note.words) for note in observation.concepts("note")]
    lines = ["; ".join(filter(None, values)), *notes, *observation.texts("comment", "comments")]
    return "\n".join(filter(None, lines))


def _value(owner: Element, observation: Resource, parts: Parts) -> str:
    parts.check_modifiers(owner)
    value = parts.taken(without_markup(value_text(owner)))
    if "valueAttachment" in owner:
        try:
            _media_type, attached = parts.attachment(owner.child("valueAttachment"), observation)
            value = parts.taken(attached)
        except InputError as error:
            parts.note_gap(str(error))
    elif not value and any(key.startswith("value") and key in owner for key in owner.value):
        parts.note_gap(_(_NO_VALUE))
    value = value or absence_text(owner)
    readings = map(interpretation_text, owner.concepts("interpretation"))
    reading = ", ".join(words for words in readings if words and words.lower() != value.lower().rstrip("."))
    return f"{value} ({reading})" if value and reading else value or reading


def site_text(finding: Resource, parts: Parts) -> str:
    """The body site with its side, which may be in an extension or in a resource of its own."""
    concepts, links = finding.concepts("bodySite"), finding.children("bodyStructure")
    for owner in [finding, *concepts]:
        for extension in owner.extensions("lateral|qualifier|body-?site|bodystructure"):
            concepts += extension.concepts("valueCodeableConcept", "valueCoding")
            links += extension.children("valueReference")
    for link in links:
        if structure := parts.store.follow(link, finding, "BodyStructure", "BodySite"):
            for part in (structure, *structure.children("includedStructure")):
                concepts += part.concepts("location", "structure", "code")
                concepts += part.concepts("laterality", "locationQualifier", "qualifier", "modifier")
        elif link.text("display"):
            concepts.append(Concept({"text": link.text("display")}))
        else:
            parts.note_gap(_(_NO_SITE))
    return ", ".join(dict.fromkeys(filter(None, (concept.words_or_code for concept in concepts))))
