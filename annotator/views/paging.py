"""Paging a worklist, which shrinks while it is read.

Counting rows off from the top would skip as many as have left. So Next and Previous name the row at the
page's edge, and go on from its place in the order whether or not it is still there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.signing import BadSignature, Signer
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest

from annotator.views.base import PAGE_SIZE, Page, page_of, whole_number


@dataclass(frozen=True)
class KeyedPage(Page):
    """`before` and `after` are the places of its first and last rows, for `parts/pages.html`."""

    before: str = ""
    after: str = ""


def page_by_key(request: HttpRequest, rows: QuerySet[Any, Any], size: int = PAGE_SIZE) -> KeyedPage:
    """`rows` are objects or `values()`, ordered by names of fields or annotations that are never null.

    Grouped rows need an order with no ties. Beyond either end of the list comes its first page.
    """
    ordering = [str(name) for name in rows.query.order_by]
    if not rows.query.group_by:
        ordering.append("pk")
    keys = {f"page_key_{place}": F(name.removeprefix("-")) for place, name in enumerate(ordering)}
    rows = rows.annotate(**keys).order_by(*ordering)
    # Signed, so that only a place in this very order reaches the database.
    signer = Signer(salt=f"page {rows.model._meta.label} {ordering}")

    def asked(name: str) -> list[Any] | None:
        try:
            return signer.unsign_object(request.GET.get(name, ""))
        except BadSignature:
            return None

    def place_of(row: Any) -> str:
        values = [row[key] if isinstance(row, dict) else getattr(row, key) for key in keys]
        return signer.sign_object([each if isinstance(each, int | float) else str(each) for each in values])

    number = max(2, whole_number(request.GET.get("page")))
    if after := asked("after"):
        found = list(rows.filter(_following(ordering, after))[: size + 1])
        page = Page(found[:size], number, len(found) > size)
    elif before := asked("before"):
        backwards = [name.removeprefix("-") if name.startswith("-") else f"-{name}" for name in ordering]
        found = list(rows.filter(_following(backwards, before)).order_by(*backwards)[: size + 1])
        page = Page(found[:size][::-1] if len(found) > size else [], number, True)
    else:
        page = page_of(request, rows, size)
    if not page.rows:
        found = list(rows[: size + 1])
        page = Page(found[:size], 1, len(found) > size)
    edges = [place_of(row) for row in page.rows[:1] + page.rows[-1:]]
    return KeyedPage(page.rows, page.number, page.has_next, *edges)


def _following(ordering: Sequence[str], place: Sequence[Any]) -> Q:
    following, tied = Q(), Q()
    for name, value in zip(ordering, place, strict=True):
        field, beyond = name.removeprefix("-"), "lt" if name.startswith("-") else "gt"
        following |= tied & Q(**{f"{field}__{beyond}": value})
        tied &= Q(**{field: value})
    return following
