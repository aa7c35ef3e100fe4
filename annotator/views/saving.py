"""The one route by which the linking and coding pages save. Its body is a change, as JSON."""

import json
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.urls import path
from rest_framework import serializers

from annotator.actions import annotations
from annotator.actions.mending import flag_split
from annotator.models import Annotation, Member, State, Task
from annotator.queries import blinding
from annotator.queries.access import READERS
from annotator.views.base import study_view
from annotator.views.miscoded import FROM_MISCODED, doubt_after_url
from annotator.views.work import following_url, standing
from classifier.errors import InputError


class Change(serializers.Serializer[Any]):
    token = serializers.CharField(max_length=40, default="")
    seconds = serializers.FloatField(min_value=0, max_value=1e9, default=0)
    visited = serializers.ListField(child=serializers.IntegerField(), default=list)
    on_state = serializers.ChoiceField(State.values, default="")
    on_draft = serializers.BooleanField(default=False)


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


class CodeChoice(Change):
    code = serializers.CharField(allow_blank=True)
    seen = serializers.CharField(allow_blank=True)
    revision = serializers.IntegerField(required=False)


class CodeSubmission(CodeChoice):
    code = serializers.CharField(allow_null=True)


class Reason(Change):
    reason = serializers.CharField(allow_blank=True)


class Note(Change):
    note = serializers.CharField(allow_blank=True, max_length=20_000)
    seen = serializers.CharField(allow_blank=True, required=False)


def _flag(*, annotation: Annotation, reason: str, activity: annotations.Activity) -> None:
    annotations.note_activity(annotation=annotation, activity=activity)
    flag_split(member=annotation.annotator, report=annotation.report, reason=reason)


STORED = ["state", "links", "code", "revision", "note"]
Handler = tuple[type[Change], Callable[..., None]]
_EITHER: dict[str, Handler] = {
    "skip": (Reason, annotations.skip),
    "note": (Note, annotations.set_note),
    "reopen": (Change, annotations.reopen),
    "activity": (Change, annotations.note_activity),
}
CHANGES: dict[str, dict[str, Handler]] = {
    Task.LINKS: {
        **_EITHER,
        "link": (LinkChange, annotations.set_link),
        "flag": (Reason, _flag),
        "submit": (LinksSubmission, annotations.submit_links),
    },
    Task.CODES: {
        **_EITHER,
        "choose": (CodeChoice, annotations.choose_code),
        "submit": (CodeSubmission, annotations.submit_code),
    },
}


def _carry_out(annotation: Annotation, body: bytes) -> tuple[str, annotations.Activity]:
    """Returns the change's kind, and what the page reported with it."""
    try:
        change = json.loads(body)
        form, action = CHANGES[annotation.task][change["kind"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("The request is not a change that this page knows. Reload the page.") from None
    parsed = form(data=change)
    if not parsed.is_valid():
        name, problems = next(iter(parsed.errors.items()))
        raise InputError(f"The {name} was not accepted. {problems[0] if isinstance(problems, list) else ''}")
    fields = dict(parsed.validated_data)
    activity = annotations.Activity(**{name: fields.pop(name) for name in vars(annotations.NONE)})
    action(annotation=annotation, activity=activity, **fields)
    return change["kind"], activity


def _own(member: Member, annotation_id: int) -> Annotation | None:
    found = Annotation.objects.filter(annotator=member, pk=annotation_id).select_related("report")
    for annotation in found:
        annotation.study, annotation.annotator = member.study, member
        return annotation
    return None


def _gone() -> HttpResponse:
    return HttpResponse(annotations.ERASED, status=404, content_type="text/plain; charset=utf-8")


def _reply(annotation: Annotation, status: int = 200, **more: str) -> HttpResponse:
    """Every reply, a refusal too, holds the stored answer, so that the page never goes on showing another."""
    stored = {name: getattr(annotation, name) for name in STORED}
    if annotation.task == Task.LINKS and annotation.report.why_unlinkable:
        stored["unlinkable"] = True
    return JsonResponse(stored | more, status=status)


@study_view(READERS, "POST")
def save(request: HttpRequest, member: Member, annotation_id: int) -> HttpResponse:
    if (annotation := _own(member, annotation_id)) is None:
        return _gone()
    if annotation.adjudicated and (
        not member.adjudicates or blinding.is_veiled(member, annotation.report, annotation.task)
    ):
        raise PermissionDenied("You can no longer adjudicate this report.")
    try:
        kind, activity = _carry_out(annotation, request.body)
    except InputError as error:
        if (stored := _own(member, annotation_id)) is None:
            return _gone()
        status = 409 if isinstance(error, annotations.OutOfDate) else 400
        return _reply(stored, status, refused=str(error), standing=standing(stored))
    if kind in ("submit", "skip") and annotation.state != State.DRAFT:
        if annotation.too_late and annotation.in_closed_sample:
            messages.warning(request, f"Report {annotation.report.label}: {standing(annotation)}")
        if FROM_MISCODED in request.GET:
            return _reply(annotation, next=doubt_after_url(member, annotation.report_id))
        return _reply(annotation, next=following_url(member, annotation))
    # Most saves are clicks on a draft, which leave the page's notice as it is.
    if annotation.state == State.DRAFT and activity.state_shown in ("", State.DRAFT):
        return _reply(annotation)
    return _reply(annotation, standing=standing(annotation))


def save_as_reader(request: HttpRequest, **route: Any) -> HttpResponseBase:
    """If someone else has signed in on this workstation, the page keeps its changes until its reader is back."""
    if request.headers.get("X-Reader", str(request.user.pk)) != str(request.user.pk):
        return HttpResponse("Someone else is signed in.", status=401, content_type="text/plain")
    return save(request, **route)


urlpatterns = [path("answers/<int:annotation_id>/", save_as_reader, name="save")]
