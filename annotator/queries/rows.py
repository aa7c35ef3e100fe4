"""Fetching rows."""

from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def one_or_none(rows: QuerySet[Row]) -> Row | None:
    """For a filter that matches one row at most. `first` would add an ordering and a limit, and take longer."""
    return next(iter(rows), None)
