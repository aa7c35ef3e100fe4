"""What holds for every request: a login, and nothing kept in the browser's cache."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse

GetResponse = Callable[[HttpRequest], HttpResponse]


def is_scripted(request: HttpRequest) -> bool:
    """Whether a page's script sent the request, and so cannot follow a redirect to a form."""
    return "HX-Request" in request.headers or request.headers.get("Accept") == "application/json"


def no_store(get_response: GetResponse) -> GetResponse:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        return response

    return middleware


class LoginRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if is_scripted(request):
            return HttpResponse("You have been signed out.", status=401, content_type="text/plain")
        return super().handle_no_permission(request, view_func)
