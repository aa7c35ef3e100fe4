"""The linking page."""

from collections.abc import Iterable
from html import escape
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from annotator.actions.annotations import OutOfDate
from annotator.models import Member, Report, Task
from annotator.queries.access import READERS
from annotator.views.base import study_view
from annotator.views.report_text import Block, blocks
from annotator.views.work import NothingToLink, Work, nothing_to_link, own_work, task_routes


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


def _panes(report: Report) -> dict[str, SafeString]:
    """The report above and the impression below, as HTML."""
    upper: list[str] = []
    lower: list[str] = []
    for block in blocks(report):
        pane = lower if block.impression else upper
        if block.header:
            pane.append(f"<h2>{escape(block.header.rstrip(': '))}</h2>")
        pane.extend(_conclusions(block) if block.impression else _findings(block))
    return {"upper": mark_safe("".join(upper)), "lower": mark_safe("".join(lower))}


def linking_page(
    request: HttpRequest, work: Work, others: dict[str, Any] | None = None, **extra: Any
) -> HttpResponse:
    """`others` maps a name to links that are shown beside the reader's own."""
    annotation, suggested = work.annotation, work.suggested.get("links", [])
    if reference := work.practice_reference():
        others = {"Reference": reference.links}
        own, right = annotation.link_set, reference.link_set
        extra["feedback"] = {"found": len(own & right), "of": len(right), "extra": len(own - right)}
    context = work.context(
        links=annotation.links, suggested=suggested, visited=annotation.visited, others=others
    )
    return render(
        request, "work/links.html", {**context, **_panes(annotation.report), "suggested": suggested, **extra}
    )


@study_view(READERS)
def link(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    try:
        work = own_work(member, Task.LINKS, report_id)
    except NothingToLink as found:
        return nothing_to_link(request, found.report, reverse("link", args=[member.study.slug]))
    except OutOfDate:
        # It was mended while this page was being made.
        return redirect(request.path)
    return linking_page(request, work)


urlpatterns = task_routes(Task.LINKS, link)
