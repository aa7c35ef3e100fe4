"""Pages of a list. They know no total, because counting an archive is slow."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.signing import BadSignature, Signer
from django.db.models import F, Q, QuerySet


@dataclass(frozen=True)
class Page:
    """For `parts/pages.html`."""

    rows: list[Any]
    number: int
    has_next: bool


@dataclass(frozen=True)
class KeyedPage(Page):
    """`before` and `after` are the places of its first and last rows."""

    before: str = ""
    after: str = ""


def numbered_page(rows: QuerySet[Any, Any] | list[Any], number: int, size: int) -> Page:
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, has_next=len(found) > size)


def _reversed(name: str) -> str:
    return name.removeprefix("-") if name.startswith("-") else f"-{name}"


def _following(ordering: Sequence[str], place: Sequence[Any]) -> Q:
    following, tied = Q(), Q()
    for name, value in zip(ordering, place, strict=True):
        field = name.removeprefix("-")
        beyond = "lt" if name.startswith("-") else "gt"
        following |= tied & Q(**{f"{field}__{beyond}": value})
        tied &= Q(**{field: value})
    return following


class KeyedList(ABC):
    """A list that shrinks while it is read.

    Counting rows off from the top would skip as many as have left. So Next and Previous name the row at the
    page's edge, and go on from its place in the order whether or not it is still there.
    """

    def __init__(self, order: str, size: int) -> None:
        self._size = size
        # Signed, so that only a place in this very order reaches the database.
        self._signer = Signer(salt=f"page {order}")

    @abstractmethod
    def _from_top(self, skipped: int, count: int) -> list[Any]: ...

    @abstractmethod
    def _beyond(self, place: list[Any], count: int, *, backwards: bool) -> list[Any]:
        """The nearest first."""

    @abstractmethod
    def _place_of(self, row: Any) -> list[Any]: ...

    def page(self, *, number: int, after: str, before: str) -> KeyedPage:
        """Beyond either end of the list comes its first page."""
        if place := self._unsigned(after):
            page = self._page_after(place, max(2, number))
        elif place := self._unsigned(before):
            page = self._page_before(place, max(2, number))
        else:
            page = self._numbered(max(1, number))
        if not page.rows:
            page = self._numbered(1)
        if not page.rows:
            return KeyedPage([], 1, has_next=False)
        first, last = self._signed_place(page.rows[0]), self._signed_place(page.rows[-1])
        return KeyedPage(page.rows, page.number, page.has_next, before=first, after=last)

    def _numbered(self, number: int) -> Page:
        found = self._from_top((number - 1) * self._size, self._size + 1)
        return Page(found[: self._size], number, has_next=len(found) > self._size)

    def _page_after(self, place: list[Any], number: int) -> Page:
        found = self._beyond(place, self._size + 1, backwards=False)
        return Page(found[: self._size], number, has_next=len(found) > self._size)

    def _page_before(self, place: list[Any], number: int) -> Page:
        """Empty if it would be the first."""
        found = self._beyond(place, self._size + 1, backwards=True)
        is_first = len(found) <= self._size
        return Page([] if is_first else list(reversed(found[: self._size])), number, has_next=True)

    def _unsigned(self, signed: str) -> list[Any] | None:
        try:
            return self._signer.unsign_object(signed)
        except BadSignature:
            return None

    def _signed_place(self, row: Any) -> str:
        return self._signer.sign_object(
            [each if isinstance(each, int | float) else str(each) for each in self._place_of(row)]
        )


class Worklist(KeyedList):
    """`rows` are objects or `values()`, ordered by names of fields or annotations that are never null.

    Grouped rows need an order with no ties.
    """

    def __init__(self, rows: QuerySet[Any, Any], size: int) -> None:
        self._ordering = [str(name) for name in rows.query.order_by]
        if not rows.query.group_by:
            self._ordering.append("pk")
        self._keys = {
            f"page_key_{index}": F(name.removeprefix("-")) for index, name in enumerate(self._ordering)
        }
        self._rows = rows.annotate(**self._keys).order_by(*self._ordering)
        super().__init__(f"{rows.model._meta.label} {self._ordering}", size)

    def _from_top(self, skipped: int, count: int) -> list[Any]:
        return list(self._rows[skipped : skipped + count])

    def _beyond(self, place: list[Any], count: int, *, backwards: bool) -> list[Any]:
        ordering = [_reversed(name) for name in self._ordering] if backwards else self._ordering
        return list(self._rows.filter(_following(ordering, place)).order_by(*ordering)[:count])

    def _place_of(self, row: Any) -> list[Any]:
        return [row[key] if isinstance(row, dict) else getattr(row, key) for key in self._keys]
