"""The queue of reports whose code looks wrong, and of identical texts with different codes."""

from collections import defaultdict
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.utils.translation import gettext_lazy

from annotator.actions.history import log_access
from annotator.features.miscoded import actions
from annotator.features.miscoded import queries as miscoded
from annotator.models import Member, Report
from annotator.presentation.report_text import marked
from annotator.queries.access import ADJUDICATORS
from annotator.queries.learning import open_model
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.views.base import study_view, whole_number
from annotator.views.paging import page_by_key
from annotator.views.ruling_lists import RULING_LISTS, RulingList
from classifier.codes import CodeSuggestion, Scheme, first_choice, too_short

EXCERPT = 140
# In the address of an adjudication that was opened from this queue, and leads back to it.
FROM_MISCODED = "miscoded"


def _described(scheme: Scheme, code: str, coder: Any = None) -> dict[str, Any]:
    """A code with a line for each axis: its titles from the root down, or else its typical words."""
    lines: list[str] = []
    names = []
    for axis, node in scheme.parts(code).items():
        # The second axis need not name the macro-area again.
        path = scheme.path(axis, node)[1 if lines else 0 :]
        titles = [title for step in path if (title := scheme.title(axis, step))]
        names += titles[-1:]
        if coder and not scheme.title(axis, node) and (words := coder.typical_words(axis, node)[:4]):
            titles.append(f"Typical words: {', '.join(words)}")
        lines.append(" › ".join(titles))
    return {"code": code, "names": names, "lines": [line for line in lines if line]}


def _session_key(member: Member) -> str:
    return f"miscoded-{member.study_id}"


def _remember(request: HttpRequest, member: Member, rulings: list[actions.Ruling], said: str) -> None:
    if rulings:
        request.session[_session_key(member)] = {"rulings": rulings, "said": said, "page": request.path}


def _render(request: HttpRequest, member: Member, name: str, **context: Any) -> HttpResponse:
    last = request.session.get(_session_key(member))
    return render(request, f"features/miscoded/{name}.html", {"last": last and last["said"], **context})


def _go(member: Member, route: str, report_id: int | None, otherwise: str) -> str:
    slug = member.study.slug
    return reverse(route, args=[slug, report_id]) if report_id else reverse(otherwise, args=[slug])


def doubt_after_url(member: Member, report_id: int) -> str:
    version = miscoded.judge(member.study)
    following = miscoded.doubt_after(member, version, report_id) if version else None
    return _go(member, "miscoded-report", following, "miscoded")


@study_view(ADJUDICATORS)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    version, scheme = miscoded.judge(member.study), scheme_of(member.study)
    if version is None:
        return _render(request, member, "queue")
    columns = ("report_id", "report__label", "stored", "miscoded", "data")
    page = page_by_key(request, miscoded.doubts(member, version).values(*columns))
    for row in page.rows:
        proposed = first_choice(CodeSuggestion.from_json(row["data"]), scheme)
        row |= {"stored": _described(scheme, row["stored"]), "proposed": _described(scheme, proposed)}
    return _render(request, member, "queue", version=version, page=page)


@study_view(ADJUDICATORS, "GET POST")
def review(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report = get_object_or_404(member.study.reports, pk=report_id)
    version, scheme = miscoded.judge(member.study), scheme_of(member.study)
    if version is None:
        return redirect("miscoded", member.study.slug)
    following = doubt_after_url(member, report_id)
    if request.method == "POST":
        seen, code = request.POST.get("seen", ""), request.POST.get("code", "")
        suggestion = get_object_or_404(version.suggestions.exclude(code=""), report=report)
        rulings = actions.settle_doubt(member=member, suggestion=suggestion, seen=seen, code=code)
        said = f"Kept {code}" if code == seen else f"Changed {seen} to {code}"
        _remember(request, member, rulings, f"{said} for report {report.label}.")
        return redirect(following)
    if (doubt := miscoded.doubts(member, version).filter(report=report).first()) is None:
        return redirect(following)
    coder, proposed = open_model(version).model, first_choice(CodeSuggestion.from_json(doubt.data), scheme)
    log_access(member=member, action="opened", reports=[report])
    return _render(
        request,
        member,
        "review",
        report=report,
        text=marked(report.text, coder.evidence(report.document, proposed)),
        stored=_described(scheme, doubt.stored, coder),
        proposed=_described(scheme, proposed, coder),
        following=following,
    )


@study_view(ADJUDICATORS)
def texts(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_by_key(request, miscoded.mixed_texts(member))
    reports = Report.objects.only("identifier", "text").in_bulk([row["first"] for row in page.rows])
    shared = miscoded.visible_references(member).filter(
        report__in=member.study.reports.filter(digest__in=[row["report__digest"] for row in page.rows])
    )
    uses = defaultdict(list)
    for digest, code, count in (
        shared.values_list("report__digest", "code").annotate(n=Count("pk")).order_by("-n", "code")
    ):
        uses[digest].append((code, count))
    for row in page.rows:
        row |= {"text": reports[row["first"]].text[: 2 * EXCERPT], "uses": uses[row["report__digest"]]}
    if reports:
        log_access(member=member, action="listed", reports=reports.values())
    return _render(request, member, "texts", page=page, excerpt=EXCERPT)


def _text_after(member: Member, report: Report) -> str:
    groups = list(miscoded.mixed_texts(member))
    digests = [group["report__digest"] for group in groups]
    later = groups[digests.index(report.digest) + 1 :] if report.digest in digests else groups
    return _go(member, "miscoded-text", later[0]["first"] if later else None, "miscoded-texts")


@study_view(ADJUDICATORS, "GET POST")
def text(request: HttpRequest, member: Member, report_id: int) -> HttpResponse:
    report, scheme = get_object_or_404(member.study.reports, pk=report_id), scheme_of(member.study)
    following = _text_after(member, report)
    if request.method == "POST":
        code, seen = request.POST.get("code") or None, whole_number(request.POST.get("seen"))
        rulings = actions.settle_text(member=member, digest=report.digest, seen=seen, code=code)
        reports = f"{len(rulings):,} report{pluralize(len(rulings))}"
        _remember(
            request,
            member,
            rulings,
            f"Changed {reports} to {code}." if code else f"Kept the codes of {reports}.",
        )
        return redirect(following)
    references = miscoded.same_text(member, report.digest)
    uses = list(references.values_list("code").annotate(n=Count("pk")).order_by("-n", "code"))
    if len(uses) < 2:
        return redirect(following)
    version = miscoded.judge(member.study)
    coder = open_model(version).model if version else None
    log_access(member=member, action="opened", reports=[report])
    return _render(
        request,
        member,
        "text",
        report=report,
        short=too_short(report.text),
        options=[{**_described(scheme, code, coder), "reports": count} for code, count in uses],
        total=sum(count for _, count in uses),
        copies=references.order_by("report_id").values("report_id", "report__label", "report__date", "code")[
            :50
        ],
        following=following,
    )


@study_view(ADJUDICATORS, "POST")
def undo(request: HttpRequest, member: Member) -> HttpResponse:
    if (last := request.session.get(_session_key(member))) is None:
        return redirect("miscoded", member.study.slug)
    actions.undo_rulings(member=member, rulings=last["rulings"])
    del request.session[_session_key(member)]
    return redirect(last["page"])


RULING_LISTS[FROM_MISCODED] = RulingList(
    name=FROM_MISCODED,
    title=gettext_lazy("Possibly miscoded"),
    task=CODES,
    opened=lambda ruling: actions.note_doubt(ruling=ruling),
    following_url=doubt_after_url,
)
urlpatterns = [
    path("miscoded/", queue, name="miscoded"),
    path("miscoded/<int:report_id>/", review, name="miscoded-report"),
    path("miscoded/texts/", texts, name="miscoded-texts"),
    path("miscoded/texts/<int:report_id>/", text, name="miscoded-text"),
    path("miscoded/undo/", undo, name="miscoded-undo"),
]
