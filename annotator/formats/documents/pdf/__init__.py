"""The text of a PDF document, as a person would read it off the page.

`interpreter` and `overlays` find what is put on a page and `visibility` what shows of it. `text_lines` makes
words of that, `margins` takes off headers and footers, `reading_order` orders the rest, and `paragraphs` joins its
lines. `extraction` runs them in turn.
"""

from annotator.formats.documents.extracted import Extracted


def pdf_text(data: bytes) -> Extracted:
    # Loaded here, so that commands that read no PDF do not wait for the parser and its ciphers.
    from annotator.formats.documents.pdf.extraction import read_pdf

    return read_pdf(data)
