"""The linking page."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotator.actions.work import Work
from annotator.models import Annotation, Report
from annotator.presentation.report_text import Block, blocks
from annotator.tasks.links import actions
from annotator.tasks.links.answers import as_links
from annotator.tasks.links.events import numbered
from annotator.tasks.parts import Handler, Pages
from annotator.views.changes import Change, Reason
from annotator.views.work import work_context


class LinkChange(Change):
    finding = serializers.IntegerField()
    conclusion = serializers.IntegerField()
    linked = serializers.BooleanField()
    revision = serializers.IntegerField()


class LinksSubmission(Change):
    seen = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    )
    revision = serializers.IntegerField()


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


class LinkPages(Pages):
    changes = {
        "link": Handler(LinkChange, actions.set_link),
        "flag": Handler(Reason, actions.flag),
        "submit": Handler(LinksSubmission, actions.submit_seen),
    }

    def page(
        self, request: HttpRequest, work: Work, others: Mapping[str, Annotation] | None = None, **extra: Any
    ) -> HttpResponse:
        annotation, suggested = work.annotation, work.suggested.get("links", [])
        beside = None if others is None else {name: other.answer for name, other in others.items()}
        if reference := work.practice_reference():
            beside = {_("Reference"): reference.answer}
            own, right = as_links(annotation.answer), as_links(reference.answer)
            extra["feedback"] = {"found": len(own & right), "of": len(right), "extra": len(own - right)}
        context = work_context(
            work, links=annotation.answer, suggested=suggested, visited=annotation.visited, others=beside
        )
        context |= {**_panes(annotation.report), "suggested": suggested, **extra}
        return render(request, "tasks/links/page.html", context)

    def ineligible(self, request: HttpRequest, report: Report, reason: str, onward: str) -> HttpResponse:
        return render(request, "tasks/links/nothing_to_link.html", {"report": report, "onward": onward})

    def stored(self, annotation: Annotation) -> dict[str, Any]:
        if annotation.report.why_unlinkable:
            return annotation.keyed_answer | {"unlinkable": True}
        return annotation.keyed_answer

    def answer_html(self, answer: list[list[int]]) -> str:
        if not answer:
            return escape(_("No links"))
        return format_html_join(
            ", ", '<span class="nowrap">{}</span>', ([numbered(*link)] for link in answer)
        )

    def answer_text(self, answer: list[list[int]]) -> str:
        return ", ".join(numbered(*link) for link in answer) or _("no links")
