"""The page of a worklist that a request asks for."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.queries.paging import KeyedList, KeyedPage, Worklist
from annotator.views.base import PAGE_SIZE, whole_number


def asked_page(request: HttpRequest, rows: KeyedList) -> KeyedPage:
    asked = request.GET
    return rows.page(
        number=whole_number(asked.get("page")), after=asked.get("after", ""), before=asked.get("before", "")
    )


def page_by_key(request: HttpRequest, rows: QuerySet[Any, Any], size: int = PAGE_SIZE) -> KeyedPage:
    return asked_page(request, Worklist(rows, size))
