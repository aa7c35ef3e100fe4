"""What the import says of a PDF whose content it did not store whole."""

from collections.abc import Mapping
from enum import Enum, auto

from annotator.formats.documents.symbol_fonts import UNKNOWN
from classifier.translation import gettext as _
from classifier.translation import ngettext


class Omission(Enum):
    """In the order in which they are told."""

    NO_TEXT = auto()
    PICTURE = auto()
    STRUCK = auto()
    MAYBE_STRUCK = auto()
    HIDDEN = auto()
    WATERMARK = auto()
    SIDEWAYS = auto()
    HEADER = auto()
    FOOTER = auto()
    UNKNOWN_SIGNS = auto()
    COMMENTS = auto()
    FILES = auto()
    FIELDS = auto()
    XFA = auto()


def warnings(found: Mapping[Omission, set[int]]) -> list[str]:
    """`found` holds the numbers of the pages."""
    sentences = []
    for omission in Omission:
        if omission in found:
            pages = [str(number) for number in sorted(found[omission])]
            sentences.append(_message(omission, len(pages)).format(pages=", ".join(pages), sign=UNKNOWN))
    return sentences


def _message(omission: Omission, page_count: int) -> str:
    match omission:
        case Omission.NO_TEXT:
            return ngettext(
                "No text was found on page {pages}, which may be a scan.",
                "No text was found on pages {pages}, which may be a scan.",
                page_count,
            )
        case Omission.PICTURE:
            return ngettext(
                "There is a large picture and little text on page {pages}, which may be a scan. "
                "The picture was left out.",
                "There is a large picture and little text on pages {pages}, which may be a scan. "
                "The picture was left out.",
                page_count,
            )
        case Omission.STRUCK:
            return ngettext(
                "Struck-out text on page {pages} was left out.",
                "Struck-out text on pages {pages} was left out.",
                page_count,
            )
        case Omission.MAYBE_STRUCK:
            return ngettext(
                "A line runs through text on page {pages}. The text was kept: check that it is not struck out.",
                "A line runs through text on pages {pages}. The text was kept: check that it is not struck out.",
                page_count,
            )
        case Omission.HIDDEN:
            return ngettext(
                "Hidden or covered text on page {pages} was left out.",
                "Hidden or covered text on pages {pages} was left out.",
                page_count,
            )
        case Omission.WATERMARK:
            return ngettext(
                "A watermark or stamp on page {pages} was left out. Check that it does not mark a draft.",
                "A watermark or stamp on pages {pages} was left out. Check that it does not mark a draft.",
                page_count,
            )
        case Omission.SIDEWAYS:
            return ngettext(
                "Text that runs along the edge of page {pages} was left out.",
                "Text that runs along the edge of pages {pages} was left out.",
                page_count,
            )
        case Omission.HEADER:
            return ngettext(
                "What seems to be a running header on page {pages} was left out.",
                "What seems to be a running header on pages {pages} was left out.",
                page_count,
            )
        case Omission.FOOTER:
            return ngettext(
                "What seems to be a footer on page {pages} was left out.",
                "What seems to be a footer on pages {pages} was left out.",
                page_count,
            )
        case Omission.UNKNOWN_SIGNS:
            return ngettext(
                "The font does not say what some characters on page {pages} are. They are stored as {sign}.",
                "The font does not say what some characters on pages {pages} are. They are stored as {sign}.",
                page_count,
            )
        case Omission.COMMENTS:
            return ngettext(
                "Comments on page {pages} were left out.",
                "Comments on pages {pages} were left out.",
                page_count,
            )
        case Omission.FILES:
            return _("Files attached to the PDF were left out. If one is a report, save it and import it.")
        case Omission.FIELDS:
            return _("Form fields that are on no page were left out.")
        case Omission.XFA:
            return _(
                "The PDF is an XFA form, whose entries may be missing. Print it to a new PDF and import that."
            )
