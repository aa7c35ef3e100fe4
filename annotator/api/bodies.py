"""How request bodies are read, and how lists are paged."""

import io
import re
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import NotFound, ParseError
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request


class JsonParser(parsers.JSONParser):
    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        # Windows tools put a byte order mark in front of UTF-8.
        body = io.BytesIO(stream.read().removeprefix(b"\xef\xbb\xbf"))
        try:
            return super().parse(body, media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class TextParser(parsers.BaseParser):
    """A report sent as it is, by a system that has no JSON."""

    media_type = "text/plain"

    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None
    ) -> dict[str, str]:
        encoding = parser_context["encoding"]
        try:
            return {"text": stream.read().decode(encoding)}
        except (UnicodeError, LookupError):
            raise ParseError(
                f"The text is not {encoding}. Name its charset in the Content-Type header."
            ) from None


class Pages(CursorPagination):
    """A cursor needs no count, stays fast at the end of an archive, and skips nothing while rows are added."""

    ordering = "pk"
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch("[0-9]{1,18}", str(cursor.position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor
