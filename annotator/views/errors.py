"""Error pages that say what to do next."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.middleware import is_scripted


def _error(request: HttpRequest, status: int, title: str, reason: str) -> HttpResponse:
    if is_scripted(request):
        return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")
    return render(request, "error.html", {"title": title, "reason": reason}, status=status)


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
