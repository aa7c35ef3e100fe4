"""The coding page, with its search and its tree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.html import format_html
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotator.actions.work import Work
from annotator.models import Annotation, Member
from annotator.presentation.report_text import marked
from annotator.queries import blinding
from annotator.queries.access import READERS
from annotator.queries.learning import open_model
from annotator.tasks.codes import CODES, actions
from annotator.tasks.codes.queries import recent_codes
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.parts import Handler, Pages
from annotator.views.base import study_view, whole_number
from annotator.views.changes import Change
from annotator.views.work import work_context
from classifier.codes.scheme import PATHOLOGY, Scheme
from classifier.errors import InputError

KEYS = ("12345", "QWERT")
RESULTS = 7


class Option(NamedTuple):
    """A node of one axis, as it is offered. `titles` runs from the root down."""

    axis: str
    node: str
    digits: str
    titles: str
    probability: float | None = None
    key: str = ""
    words: str = ""


def _option(scheme: Scheme, axis: str, node: str) -> Option:
    titles = [title for step in scheme.path(axis, node) if (title := scheme.title(axis, step))]
    if not scheme.title(axis, node):
        titles.append("no title")
    digits = f".{node[1:]}" if axis == PATHOLOGY and len(node) > 1 else node
    return Option(axis, node, digits, " › ".join(titles))


def whole(scheme: Scheme, code: str, label: str = "") -> dict[str, Any]:
    """A whole code, as it is offered."""
    parts = [_option(scheme, axis, node) for axis, node in scheme.parts(code).items()] if code else []
    return {"code": code, "label": label, "parts": parts}


def _coder(annotation: Annotation) -> Any:
    """The coder that made the suggestions, if its file is still kept."""
    version = annotation.suggested_by
    if version is None or not version.usable:
        return None
    version.study = annotation.study
    return open_model(version).model


def _ranked(
    scheme: Scheme, ranked: dict[str, Any], annotation: Annotation
) -> Iterable[tuple[str, list[Option]]]:
    """An untitled code is shown with the words that are typical of it."""
    for axis, keys in zip(scheme.axes, KEYS, strict=False):
        options = []
        for key, (node, probability) in zip(keys, ranked.get(axis, ()), strict=False):
            coder = None if scheme.title(axis, node) else _coder(annotation)
            words = ", ".join(coder.typical_words(axis, node)[:4]) if coder else ""
            options.append(
                _option(scheme, axis, node)._replace(probability=probability, key=key, words=words)
            )
        if options:
            yield axis, options


class CodeChoice(Change):
    code = serializers.CharField(allow_blank=True)
    seen = serializers.CharField(allow_blank=True)
    revision = serializers.IntegerField(required=False)


class CodeSubmission(CodeChoice):
    code = serializers.CharField(allow_null=True)


def _choices(scheme: Scheme, others: Mapping[str, Annotation]) -> list[dict[str, Any]]:
    """The codes that were given, each with who gave it, the commonest first."""
    choosers = defaultdict(list)
    for name, other in others.items():
        choosers[other.code].append(name)
    by_support = sorted(choosers.items(), key=lambda entry: -len(entry[1]))
    return [whole(scheme, code, ", ".join(names)) for code, names in by_support]


class CodePages(Pages):
    changes = {
        "choose": Handler(CodeChoice, actions.choose_code),
        "submit": Handler(CodeSubmission, actions.submit_code),
    }

    def page(
        self, request: HttpRequest, work: Work, others: Mapping[str, Annotation] | None = None, **extra: Any
    ) -> HttpResponse:
        annotation, suggested = work.annotation, work.suggested
        scheme = scheme_of(annotation.study)
        if reference := work.practice_reference():
            extra["feedback"] = whole(scheme, reference.code)
        context = work_context(
            work, code=annotation.code, suggested=suggested.get("code"), axes=scheme.axes, acr=scheme.is_acr
        )
        context |= {
            "scheme": scheme,
            "chosen": whole(scheme, annotation.code),
            "choices": _choices(scheme, others or {}),
            "suggested": suggested,
            "from_titles": suggested and annotation.suggested_by and annotation.suggested_by.is_starter,
            "ranked": list(_ranked(scheme, suggested.get("ranked", {}), annotation)),
            "recent": [whole(scheme, code) for code in recent_codes(annotation.annotator)],
        }
        return render(request, "tasks/codes/page.html", {**context, **extra})

    def answer_html(self, answer: str) -> str:
        return format_html('<span class="code">{}</span>', answer or _("Cannot be coded"))

    def answer_text(self, answer: str) -> str:
        return answer or _("no code")


@study_view(READERS)
def evidence(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    """The text with the words that speak for the suggestion. It follows the page, which need not wait for it."""
    own = member.annotations.filter(task=CODES, adjudicated=False).select_related("report", "suggested_by")
    annotation = get_object_or_404(own, report_id=report_id)
    annotation.study, report = member.study, annotation.report
    suggested = Work(annotation, blinding.may_suggest(report, CODES)).suggested
    coder = _coder(annotation) if suggested else None
    if not coder or not (spans := coder.evidence(report.document, suggested["code"])):
        return HttpResponse(status=204)
    return render(
        request, "tasks/codes/_evidence.html", {"text": marked(report.text, spans), "report": report}
    )


def _matches(scheme: Scheme, axis: str, query: str, area: str) -> list[Option]:
    """Legal nodes. Pathologies of the macro-area already chosen come first."""
    near = scheme.search(axis, query, 2 * RESULTS, within=area) if axis == PATHOLOGY and area else []
    nodes = dict.fromkeys(near or scheme.search(axis, query, 2 * RESULTS))
    return [_option(scheme, axis, node) for node in nodes if scheme.is_legal(axis, node)][:RESULTS]


def _typed_codes(scheme: Scheme, query: str, pauses: str) -> list[str]:
    """The legal codes that may be meant. The digits before each of the `pauses` may have been picks."""
    codes = []
    for start in {0, *map(whole_number, pauses.split()[:10])}:
        with suppress(InputError):
            codes.append(scheme.check(query[start:]))
    return sorted(set(codes), key=len) or [scheme.check(query)]


@study_view(READERS)
def search(request: HttpRequest, member: Member) -> HttpResponse:
    scheme, query = scheme_of(member.study), request.GET.get("q", "").strip()[:100]
    context: dict[str, Any] = {"query": query}
    if query:
        area = request.GET.get("area", "")[:1]
        context["found"] = [
            (axis, found) for axis in scheme.axes if (found := _matches(scheme, axis, query, area))
        ]
    # Digits are taken for a whole code, which the tree need not list.
    if any(character.isdigit() for character in query) and (
        not scheme.is_acr or "." in query.strip(".") or not context["found"]
    ):
        try:
            context["typed"] = [
                whole(scheme, code) for code in _typed_codes(scheme, query, request.GET.get("pauses", ""))
            ]
        except InputError as error:
            context["illegal"] = str(error)
    return render(request, "tasks/codes/_found.html", context)


@study_view(READERS)
def branch(request: HttpRequest, member: Member) -> HttpResponse:
    """One level of the tree."""
    scheme, axis = scheme_of(member.study), request.GET.get("axis", "")
    if axis not in scheme.axes:
        raise Http404
    nodes = [
        {
            "option": _option(scheme, axis, node),
            "title": scheme.title(axis, node),
            "legal": scheme.is_legal(axis, node),
            "opens": bool(scheme.children(axis, node)),
        }
        for node in scheme.children(axis, request.GET.get("node"))
    ]
    return render(request, "tasks/codes/_branch.html", {"nodes": nodes})


urlpatterns = [
    path("code/<int:report_id>/evidence/", evidence, name="code-evidence"),
    path("code/search/", search, name="code-search"),
    path("code/tree/", branch, name="code-tree"),
]
