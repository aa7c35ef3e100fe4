"""Reading and revising a study's guideline."""

import re
from html import escape
from itertools import groupby

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.safestring import SafeString, mark_safe

from annotator.actions.studies import save_guideline
from annotator.models import Member
from annotator.queries.access import EVERYONE, LEADS
from annotator.views.base import study_view, whole_number
from classifier.errors import InputError

# What a line's mark makes of a run of such lines: opening, separator and closing.
_MARKS = {
    "# ": ("<h2>", "</h2><h2>", "</h2>"),
    "- ": ("<ul><li>", "</li><li>", "</li></ul>"),
    "> ": ("<blockquote>", "<br>", "</blockquote>"),
    "": ("<p>", " ", "</p>"),
}


def as_html(text: str) -> SafeString:
    """Headings, lists, examples and bold. There are no links or images, so nothing can be loaded or run."""

    def mark_of(line: str) -> str | None:
        return (line[:2] if line[:2] in _MARKS else "") if line.strip() else None

    parts = []
    for mark, lines in groupby(text.splitlines(), mark_of):
        if mark is not None:
            opening, separator, closing = _MARKS[mark]
            words = (
                re.sub(r"\*\*([^*]+)\*\*", r"<strong>\1</strong>", escape(line[len(mark) :]))
                for line in lines
            )
            parts.append(opening + separator.join(words) + closing)
    return mark_safe("".join(parts))


@study_view(EVERYONE)
def guideline(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    shown = get_object_or_404(
        study.guidelines, version=whole_number(request.GET.get("version"), study.guideline_version)
    )
    versions = study.guidelines.select_related("author").defer("text").order_by("-version")
    context = {"shown": shown, "html": as_html(shown.text), "versions": versions}
    return render(request, "studies/guideline.html", context)


@study_view(EVERYONE)
def fragment(request: HttpRequest, member: Member) -> HttpResponse:
    return HttpResponse(as_html(member.study.guidelines.latest("version").text))


@study_view(LEADS, "GET POST")
def edit(request: HttpRequest, member: Member) -> HttpResponse:
    study, problem = member.study, ""
    text = request.POST.get("text", study.guidelines.latest("version").text).replace("\0", "")
    if request.method == "POST":
        try:
            saved = save_guideline(
                study=study, actor=member, text=text, based_on=whole_number(request.POST.get("version"))
            )
        except InputError as error:
            problem = str(error)
        else:
            messages.success(request, f"Readers now see version {saved.version}.")
            return redirect("guideline", study.slug)
    return render(request, "studies/guideline_edit.html", {"text": text, "problem": problem})


urlpatterns = [
    path("guideline/", guideline, name="guideline"),
    path("guideline/text/", fragment, name="guideline-text"),
    path("guideline/edit/", edit, name="guideline-edit"),
]
