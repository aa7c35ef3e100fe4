"""The text of a PDF document, as a person would read it off the page.

`drawing` and `annotations` find what is put on a page and `visibility` what shows of it. `lines` makes
words of that, `margins` takes off headers and footers, `order` reads the rest, and `paragraphs` joins its lines.
"""

from annotator.formats.documents.extracted import Extracted


def pdf_text(data: bytes) -> Extracted:
    # Loaded here, so that commands that read no PDF do not wait for the parser and its ciphers.
    from annotator.formats.documents.pdf.reading import read_pdf

    return read_pdf(data)
