"""What the import says of a PDF whose content it did not store whole."""

from collections.abc import Mapping
from enum import Enum


class Omission(Enum):
    NO_TEXT = "No text was found on {pages}, which may be a scan."
    PICTURE = (
        "There is a large picture and little text on {pages}, which may be a scan. The picture was left out."
    )
    STRUCK = "Struck-out text on {pages} was left out."
    MAYBE_STRUCK = "A line runs through text on {pages}. The text was kept: check that it is not struck out."
    HIDDEN = "Hidden or covered text on {pages} was left out."
    WATERMARK = "A watermark or stamp on {pages} was left out. Check that it does not mark a draft."
    SIDEWAYS = "Text that runs along the edge of {pages} was left out."
    HEADER = "What seems to be a running header on {pages} was left out."
    FOOTER = "What seems to be a footer on {pages} was left out."
    UNKNOWN_SIGNS = "The font does not say what some characters on {pages} are. They are stored as \ufffd."
    COMMENTS = "Comments on {pages} were left out."
    FILES = "Files attached to the PDF were left out. If one is a report, save it and import it."
    FIELDS = "Form fields that are on no page were left out."
    XFA = "The PDF is an XFA form, whose entries may be missing. Print it to a new PDF and import that."


def warnings(found: Mapping[Omission, set[int]]) -> list[str]:
    """`found` holds the numbers of the pages."""
    sentences = []
    for omission in Omission:
        if omission in found:
            pages = sorted(found[omission])
            listed = f"page{'s' if len(pages) > 1 else ''} {', '.join(map(str, pages))}"
            sentences.append(omission.value.format(pages=listed))
    return sentences
