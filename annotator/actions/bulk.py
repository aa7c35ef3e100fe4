"""Inserting many rows without making a model instance for each."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db import connection, models

_as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_MOST_PARAMETERS = 30_000


def _converter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return _as_json
    if isinstance(field, models.DateTimeField):
        return connection.ops.adapt_datetimefield_value
    return connection.ops.adapt_datefield_value if isinstance(field, models.DateField) else None


class Rows:
    """Rows for one table, made ready outside a transaction so that writing them is quick.

    `bulk_create` takes several times as long as the database does, and all of it while holding the lock.
    """

    def __init__(self, model: type[models.Model]) -> None:
        fields = [field for field in model._meta.fields if not field.primary_key]
        self.values: list[list[Any]] = []
        self._columns = {field.attname: (i, _converter(field)) for i, field in enumerate(fields)}
        self._defaults: list[Any] = [None] * len(fields)
        self._defaults = self.row({field.attname: field.get_default() for field in fields})
        quote = connection.ops.quote_name
        names = ", ".join(quote(str(field.column)) for field in fields)
        self._sql = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES "
        self._row = f"({', '.join(['%s'] * len(fields))})"

    def row(self, values: Mapping[str, Any]) -> list[Any]:
        """`values` are by attribute name (`study_id`); other columns take their defaults."""
        row = self._defaults.copy()
        for name, value in values.items():
            index, convert = self._columns[name]
            row[index] = convert(value) if convert and value is not None else value
        return row

    def add(self, values: Mapping[str, Any]) -> None:
        self.values.append(self.row(values))

    def fill(self, name: str, values: Sequence[Any]) -> None:
        """Set a plain column in every row, such as a key that is known only now."""
        index = self._columns[name][0]
        for row, value in zip(self.values, values, strict=True):
            row[index] = value

    def insert(self, *, with_keys: bool = False) -> list[int]:
        """Returns the rows' new keys in their order, if those are asked for."""
        keys: list[int] = []
        ending = " RETURNING id" if with_keys else ""
        # Many rows to a statement: SQLite's full-text index is flushed after each, and a server costs a trip.
        with connection.cursor() as cursor:
            most = _MOST_PARAMETERS
            if connection.vendor == "sqlite":
                most = min(most, connection.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER))
            size = most // len(self._columns)
            for start in range(0, len(self.values), size):
                rows = self.values[start : start + size]
                sql = self._sql + ", ".join([self._row] * len(rows)) + ending
                cursor.execute(sql, [value for row in rows for value in row])
                if with_keys:
                    # Keys are given out in the rows' order, but may be reported in another.
                    keys += sorted(key for (key,) in cursor.fetchall())
        return keys
