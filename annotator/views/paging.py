"""The page of a worklist that a request asks for."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.queries.paging import KeyedPage, Worklist
from annotator.views.base import PAGE_SIZE, whole_number


def page_by_key(request: HttpRequest, rows: QuerySet[Any, Any], size: int = PAGE_SIZE) -> KeyedPage:
    asked = request.GET
    return Worklist(rows, size).page(
        number=whole_number(asked.get("page")), after=asked.get("after", ""), before=asked.get("before", "")
    )
