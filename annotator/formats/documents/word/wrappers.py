"""Finding a Word document's content among the elements that wrap it."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotator.formats.documents import equations
from annotator.formats.documents.field_codes import is_prompt
from annotator.formats.documents.page import Look, Page
from annotator.formats.documents.word.styles import Styles
from annotator.formats.office_package import is_on, value

_CONTENT = ("t", "drawing", "pict", "object")


class Place(NamedTuple):
    look: Look
    style: str = ""


def within(node: Element, place: Place, *tags: str) -> Iterator[tuple[Element, Place]]:
    """The outermost elements of these names."""
    for child in node:
        if child.tag in tags:
            yield child, place
        elif child.tag == "AlternateContent":
            # The same content for newer and for older programs.
            readable = (choice for choice in child if any(part.tag in _CONTENT for part in choice.iter()))
            yield from within(next(readable, Element("")), place, *tags)
        elif child.tag in ("del", "moveFrom"):
            yield from within(child, place._replace(look=place.look._replace(deleted=True)), *tags)
        elif not child.tag.endswith("Pr") and child.tag != "rt":
            yield from within(child, place, *tags)


def _words(node: Element) -> str:
    return "".join(part.text or "" for part in node.iter("t")).strip()


def clear_prompts(root: Element, glossary: Element) -> bool:
    """Empty the content controls that nobody filled in. True if one did not read like a prompt.

    Programs that fill in a template forget to say so, which shows where the glossary has the true prompt.
    """
    prompts = {value(part, "docPartPr/name"): _words(part) for part in glossary.iterfind("docParts/docPart")}
    doubtful = False
    for control in root.iter("sdt"):
        if is_on(control.find("sdtPr/showingPlcHdr")) and control.find(".//sdt") is None:
            shown = _words(control)
            prompt = prompts.get(value(control, "sdtPr/placeholder/docPart"))
            if prompt in (None, shown) or is_prompt(shown):
                if shown and prompt is None and not is_prompt(shown):
                    doubtful = True
                for part in control.iter("t"):
                    part.text = ""
    return doubtful


def equation(node: Element, place: Place, styles: Styles, page: Page) -> str:
    if node.tag in ("del", "moveFrom"):
        place = place._replace(look=place.look._replace(deleted=True))
    if node.tag == "r":
        text = "".join(part.text or "" for part in node.iter("t"))
        # The equation's own settings bear the same name, and come first.
        properties = list(node.iter("rPr"))
        look = styles.look(properties[-1] if properties else None, place.style, place.look)
        return text if node.find("del") is None and page.shows(text, look) else ""
    parts = []
    settings: dict[str, str] = {}
    for part in node:
        if part.tag.endswith("Pr"):
            settings |= {setting.tag: setting.get("val", "") for setting in part}
        else:
            parts.append((part.tag, equation(part, place, styles, page)))
    return equations.formula(node.tag, parts, settings)
