"""Error pages that say what to do next."""

import sys

from django.conf import settings
from django.contrib.sessions.exceptions import SessionInterrupted
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotator.hosting import disk
from annotator.hosting.logs import causes
from annotator.middleware import is_scripted

OVER_LIMIT: dict[type[Exception], str] = {
    RequestDataTooBig: (
        f"That is more than the {settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20} MB of text that can be pasted. "
        "Save it as a file and upload that."
    ),
    TooManyFilesSent: (
        f"That is more than {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Put them in one zip and upload that."
    ),
    TooManyFieldsSent: (
        f"That is more than the {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} values that a form can send. "
        "Choose fewer at a time."
    ),
}
FAILED = (
    "The server could not finish that. What was shown as saved is safe. Try again; if it fails again, tell "
    "whoever runs Radloom the time it happened."
)


def _for_a_program(request: HttpRequest, status: int, reason: str) -> HttpResponse | None:
    if request.path_info.startswith("/api/v1/"):
        return JsonResponse({"detail": reason}, status=status)
    if is_scripted(request):
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
    return None


def _error(request: HttpRequest, status: int, title: str, reason: str) -> HttpResponse:
    context = {"title": title, "reason": reason}
    return _for_a_program(request, status, reason) or render(request, "error.html", context, status=status)


def too_large(request: HttpRequest, reason: str) -> HttpResponse:
    return _error(request, 413, "Too much at once", reason)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if reason := OVER_LIMIT.get(type(exception)):
        return too_large(request, reason)
    # Django takes any failure to write the session for a sign-out in another window.
    if any(isinstance(cause, OperationalError) for cause in causes(exception)):
        return server_error(request)
    if isinstance(exception, SessionInterrupted):
        return _error(request, 401, "Signed out", "You have been signed out.")
    if isinstance(exception, DisallowedHost):
        reason = "Radloom does not know this address as its own. Ask IT to set RADLOOM_URL."
    else:
        reason = "The request could not be read. Go back, reload the page and try again."
    return _error(request, 400, "Nothing was changed", reason)


def server_error(request: HttpRequest) -> HttpResponse:
    """The page is made without the request, because finding out who is signed in needs the database."""
    if disk.is_full(sys.exception()):
        status, title, reason = 507, "The disk is full", disk.FULL
    else:
        status, title, reason = 500, "Something went wrong", FAILED
    page = render_to_string("500.html", {"title": title, "reason": reason})
    return _for_a_program(request, status, reason) or HttpResponse(page, status=status)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    reason = (
        str(exception)
        or "Your role in this study does not include this page. The study's lead can change it."
    )
    return _error(request, 403, "Not open to you", reason)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(
        request, 404, "Not found", "There is no such page, or it belongs to a study that you are not in."
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if is_scripted(request):
        return HttpResponse("You have been signed out.", status=401, content_type="text/plain")
    advice = (
        "The form was out of date, perhaps because you signed in again. Go back, reload it and try again."
    )
    if reason.startswith(("Origin", "Referer")):
        advice = (
            "The form came from an address that Radloom does not know as its own. Ask IT to set RADLOOM_URL."
        )
    return _error(request, 403, "Nothing was changed", advice)
