"""The text of a PDF document, as a person would read it off the page.

`interpreter` and `overlays` find what is put on a page and `visibility` what shows of it. `text_lines` makes
words of that, `margins` takes off headers and footers, `reading_order` orders the rest, and `paragraphs` joins its
lines. `extraction` runs them in turn.
"""

from annotator.formats.damage import library_errors
from annotator.formats.documents.extracted import Extracted
from classifier.translation import gettext as _


def pdf_text(data: bytes) -> Extracted:
    # Loaded here, so that commands that read no PDF do not wait for the parser and its ciphers.
    from annotator.formats.documents.pdf.extraction import read_pdf

    return read_pdf(data)


def pdf_as_printed(data: bytes) -> Extracted:
    """Every line where it stands on its page, for a list whose columns and indents mean something."""
    from annotator.formats.documents.pdf.extraction import read_as_printed

    with library_errors(_("The PDF file is damaged. Open it and save it again.")):
        return read_as_printed(data)
