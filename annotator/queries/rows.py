"""Fetching rows."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from django.db.models.expressions import RawSQL

Row = TypeVar("Row")


def one_or_none(rows: Iterable[Row]) -> Row | None:
    """For a query that gives one row at most."""
    return next(iter(rows), None)


def any_of(texts: Sequence[str]) -> RawSQL:
    """For `__in`. Given a list, Django takes longer over each value than the database does."""
    return RawSQL(", ".join(["%s"] * len(texts)) or "NULL", texts)
