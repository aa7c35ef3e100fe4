"""Fetching rows."""

from collections.abc import Iterable
from typing import TypeVar

Row = TypeVar("Row")


def one_or_none(rows: Iterable[Row]) -> Row | None:
    """For a query that gives one row at most."""
    return next(iter(rows), None)
