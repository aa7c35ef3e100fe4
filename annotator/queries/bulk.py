"""Reading tens of thousands of rows at once."""

import gc
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from typing import Any

import msgspec
from django.db import connection
from django.db.models import BooleanField, Case, F, Func, Q, QuerySet, When


class Among(Func):
    """A filter for the rows whose `field` is one of any number of `keys`, which are sent as one parameter.

    Unlike a subquery it leaves no join to plan. PostgreSQL joins in nested loops, and so for minutes, while it takes
    freshly filled tables for empty.
    """

    output_field = BooleanField()

    def __init__(self, field: str, keys: Iterable[int]) -> None:
        super().__init__(F(field))
        self._listed = ",".join(map(str, keys))

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:  # type: ignore[override]
        column, parameters = compiler.compile(self.source_expressions[0])
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, f"[{self._listed}]"]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = compiler.compile(self.source_expressions[0])
        return f"{column} = ANY(%s::bigint[])", [*parameters, f"{{{self._listed}}}"]


def row_by_row(condition: Q) -> Case:
    """The same filter, but one whose subqueries are looked up for each row, and not made into such a join."""
    return Case(When(condition, then=True), default=False, output_field=BooleanField())


def plain_columns(rows: QuerySet[Any], *names: str) -> list[list[Any]]:
    """The named columns as the driver gives them: JSON is still text, for `decoded`."""
    if rows.query.is_empty():
        return [[] for _name in names]
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*names).query.sql_with_params())
        cells = list(chain.from_iterable(cursor.fetchall()))
    return [cells[place :: len(names)] for place in range(len(names))]


def decoded(texts: Iterable[str | None]) -> list[Any]:
    """A column of JSON, in one call. That is several times quicker than row by row."""
    whole = _joined(texts)
    try:
        return msgspec.json.decode(whole, type=list)
    except msgspec.DecodeError:
        # Only Python's own reader takes half a surrogate pair, which SQLite stores.
        return list(json.loads(whole))


def decoded_under(key: str, texts: Sequence[str | None], missing: Any = None) -> list[Any]:
    """Of a column of JSON objects or nulls, what each object has under `key`. All else in it is passed over."""
    shape: Any = msgspec.defstruct("Keyed", [("value", Any, None)], rename={"value": key})
    try:
        objects = msgspec.json.decode(_joined(texts), type=list[shape | None])
    except msgspec.DecodeError:
        objects = [shape(one.get(key)) if isinstance(one, dict) else None for one in decoded(texts)]
    return [None if one is None else missing if one.value is None else one.value for one in objects]


def flattened(texts: Sequence[str]) -> tuple[list[int], list[Any]]:
    """Of a column of lists of lists: the length of each, and all the inner lists' items in one run.

    Not making the inner lists saves most of the time. They are not empty, and no text in them has a bracket.
    """
    lengths = [text.count("[") - 1 for text in texts]
    items = ",".join(compress(texts, lengths)).encode().translate(None, b"[]")
    return lengths, msgspec.json.decode(b"[%b]" % items, type=list)


def _joined(texts: Iterable[str | None]) -> str:
    return f"[{','.join([text or 'null' for text in texts])}]"


@contextmanager
def collector_paused() -> Iterator[None]:
    """Around work that holds a million small lists and makes no cycles, which the collector would keep searching.

    Only the thread that paused it resumes it, so requests that overlap cannot keep it off.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
