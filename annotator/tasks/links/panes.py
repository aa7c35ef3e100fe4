"""A report's text as the linking page shows it."""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString, mark_safe

from annotator.models import Report
from annotator.presentation.report_text import Block, blocks


def _findings(block: Block) -> Iterable[str]:
    yield '<p class="report-text">'
    for text, sentence in block.pieces:
        if sentence is None:
            yield f'<span class="between">{escape(text)}</span>' if text.strip() else text
        else:
            role = 'role="checkbox" aria-checked="false" tabindex="-1"'
            yield f'<span class="finding" {role} data-sentence="{sentence}">{escape(text)}</span>'
    yield "</p>"


def _conclusions(block: Block) -> Iterable[str]:
    """A row for each conclusion. The page numbers them, so the report's own list markers are left out."""
    for piece in block.pieces:
        if piece.sentence is not None:
            yield (
                f'<button type="button" class="conclusion" aria-pressed="false" tabindex="-1" '
                f'data-sentence="{piece.sentence}"><kbd aria-hidden="true"></kbd>'
                f'<span class="words">{escape(piece.text)}</span><span class="tally"></span></button>'
            )
        elif not piece.is_marker:
            yield f'<p class="between">{escape(piece.text)}</p>'


def panes(report: Report) -> dict[str, SafeString]:
    """The report above and the impression below, as HTML."""
    upper: list[str] = []
    lower: list[str] = []
    for block in blocks(report):
        pane = lower if block.impression else upper
        if block.header:
            pane.append(f"<h2>{escape(block.header.rstrip(': '))}</h2>")
        pane.extend(_conclusions(block) if block.impression else _findings(block))
    return {"upper": mark_safe("".join(upper)), "lower": mark_safe("".join(lower))}
