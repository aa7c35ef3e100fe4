"""Later versions of reports that people have answered, for a lead to decide on."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path

from annotator.actions.history import log_access
from annotator.features.importing.actions.texts import decline_later_texts, take_later_texts
from annotator.features.splits.queries import Loss, loss_by
from annotator.models import Member, SampleReport
from annotator.models.texts import OtherText
from annotator.queries import texts
from annotator.queries.access import LEADS
from annotator.queries.splits import split_for
from annotator.views.base import study_view, whole_number
from annotator.views.paging import page_by_key
from classifier.text.mending import Move


def _decide(request: HttpRequest, member: Member) -> None:
    """A button names the texts that were on its page, so one that has arrived since is not decided unseen."""
    taken, declined = (
        [whole_number(pk) for pk in request.POST.get(name, "").split()] for name in ("take", "keep")
    )
    changed, returned = take_later_texts(actor=member, ids=taken)
    kept = decline_later_texts(actor=member, ids=declined)
    if changed:
        sent = f" {returned} answer{pluralize(returned)} went back to be checked." if returned else ""
        messages.success(
            request, f"{changed} report{pluralize(changed, ' has,s have')} the later text now.{sent}"
        )
    elif kept:
        messages.success(request, f"{kept} report{pluralize(kept, ' stays,s stay')} as answered.")
    else:
        messages.info(request, "That has been decided already, or a still later version has come.")


def _loss(member: Member, later: OtherText) -> Loss:
    report = later.report
    sentences = split_for(member.study, later.text, report.language).sentences
    return loss_by(
        Move(later.text, report.document.sentences, sentences, report.text), report, sentences, member
    )


@study_view(LEADS, "GET POST")
def later_versions(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        _decide(request, member)
        return redirect("import-versions", member.study.slug)
    page = page_by_key(
        request, texts.waiting_texts(member.study).select_related("report", "batch").order_by("pk")
    )
    if page.rows:
        log_access(member=member, action="opened", reports=[later.report for later in page.rows])
    counts = texts.answer_counts([later.report_id for later in page.rows])
    samples: dict[int, list[str]] = {}
    entries = SampleReport.objects.filter(report__in=[later.report_id for later in page.rows])
    for report_id, name in entries.values_list("report", "sample__name"):
        samples.setdefault(report_id, []).append(name)
    rows = [
        {
            "later": later,
            "answers": counts.get(later.report_id, 0),
            "sides": texts.differences(later.report.text, later.text),
            "samples": samples.get(later.report_id, []),
            "loss": _loss(member, later),
        }
        for later in page.rows
    ]
    ids = " ".join(str(later.pk) for later in page.rows if not later.withdrawn)
    return render(
        request,
        "features/importing/versions.html",
        {"page": page, "rows": rows, "ids": ids, "several": " " in ids},
    )


urlpatterns = [path("import/versions/", later_versions, name="import-versions")]
