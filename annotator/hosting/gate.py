"""What is decided of a request before Django sees it: whether its body is taken, and where it waits its turn.

waitress stores a whole request first. This has it ask `request_limits` before it does.
"""

import socket
from contextlib import suppress

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, parse_cookie
from django.urls import Resolver404, resolve
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestHeaderFieldsTooLarge

from annotator.hosting import disk, turns
from annotator.request_limits import BODY_BYTES, UPLOAD_BYTES, why_refused
from annotator.tasks.base import TASKS

HEADERS_TOO_LARGE = (
    "The address and cookies are over 256 kB. Shorten the search, or clear this site's cookies."
)


class NoRoom(Error):
    code = 507
    reason = "Insufficient Storage"


class Parser(HTTPRequestParser):
    """A request that is too large goes on to Django without its body, and so gets the usual page."""

    allowed = BODY_BYTES
    cut_short = False

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError as error:
            if not disk.is_full(error):
                raise
            self.error = NoRoom(disk.FULL)
        if isinstance(self.error, RequestHeaderFieldsTooLarge):
            self.error.body = HEADERS_TOO_LARGE
        # A chunked body does not say its size beforehand.
        size = max(self.content_length, self.body_bytes_received)
        if self.error or (size > self.allowed and self._is_refused(size)):
            self._drop_body(size)
            return len(data)
        return consumed

    @property
    def path_info(self) -> str:
        return "/" + self.path.removeprefix(f"{settings.PREFIX}/").lstrip("/")

    @property
    def session_key(self) -> str | None:
        return parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)

    def _is_refused(self, size: int) -> bool:
        """This runs in the thread that all connections share, so it is asked once, and only of a large body."""
        request = HttpRequest()
        request.method = self.command
        request.path_info = self.path_info
        request.session = SessionStore(self.session_key)
        try:
            connection.close_if_unusable_or_obsolete()
            connection.ensure_connection()
            request.user = auth.get_user(request)
            refused = bool(why_refused(request, size))
        except (DatabaseError, ValueError):
            return True
        self.allowed = UPLOAD_BYTES
        return refused

    def _drop_body(self, size: int) -> None:
        with suppress(OSError):
            self.close()
        self.body_rcv, self.expect_continue = None, False
        self.completed = self.cut_short = True
        self.headers.update(CONTENT_LENGTH=str(size), CONNECTION="close")


class Channel(HTTPChannel):
    """A browser reads no reply until it has sent everything, so the rest of a refused body is read and dropped."""

    parser_class = Parser
    _has_refused = False
    _draining = False

    def service(self) -> None:
        self._has_refused = self.requests[0].cut_short
        super().service()

    def received(self, data: bytes) -> bool:
        return self._draining or super().received(data)

    def handle_close(self) -> None:
        reply_is_sent = self.will_close and not self.total_outbufs_len  # type: ignore[has-type]
        if self._has_refused and reply_is_sent and not self._draining:
            self._draining, self.will_close = True, False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
        else:
            super().handle_close()


def kind_of(path: str) -> turns.Kind:
    if path.startswith(settings.WHITENOISE_STATIC_PREFIX):
        return turns.LIGHT
    try:
        route = resolve(path).url_name or ""
    except Resolver404:
        return turns.OTHER
    if route == "health":
        return turns.LIGHT
    if route in ("save", "save-by-report", "open-shown"):
        return turns.SAVE
    is_step = route in ("adjudicate-report", "page-ahead") or any(
        route.partition("-")[0] == task.route for task in TASKS.values()
    )
    return turns.STEP if is_step else turns.OTHER


def sort(channel: Channel) -> tuple[turns.Kind, str | None]:
    """The kind of the connection's next request, and its sender. All who are not signed in count as one."""
    request = channel.requests[0]
    if request.error:
        return turns.LIGHT, None
    return kind_of(request.path_info), request.session_key or request.headers.get("AUTHORIZATION")
