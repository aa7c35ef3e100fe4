"""Inserting and deleting many rows without making a model instance for each."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection, models

from annotator.formats.quick_json import as_json

_MOST_PARAMETERS = 30_000


def _converter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return as_json
    if isinstance(field, models.DateTimeField):
        return connection.ops.adapt_datetimefield_value
    return connection.ops.adapt_datefield_value if isinstance(field, models.DateField) else None


class Rows:
    """Rows for one table, made ready outside a transaction so that writing them is quick.

    `bulk_create` takes several times as long as the database does, and all of it while holding the lock.
    """

    def __init__(self, model: type[models.Model], values: Iterable[Mapping[str, Any]] = ()) -> None:
        fields = [field for field in model._meta.fields if not field.primary_key]
        self._columns = {field.attname: (i, _converter(field)) for i, field in enumerate(fields)}
        self._defaults: list[Any] = [None] * len(fields)
        self._defaults = self.row({field.attname: field.get_default() for field in fields})
        self.values = [self.row(each) for each in values]
        quote = connection.ops.quote_name
        self._table = quote(model._meta.db_table)
        self._names = ", ".join(quote(str(field.column)) for field in fields)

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
        if not self.values:
            return []
        with connection.cursor() as cursor, connection.wrap_database_errors:
            write = self._insert if connection.vendor == "sqlite" else self._copy
            return write(cursor, with_keys)

    def insert_missing(self) -> None:
        """Passes over the rows that a unique constraint would refuse."""
        with connection.cursor() as cursor, connection.wrap_database_errors:
            self._insert(cursor, with_keys=False, ending=" ON CONFLICT DO NOTHING")

    def _insert(self, cursor: Any, with_keys: bool, ending: str = "") -> list[int]:
        keys: list[int] = []
        most, placeholder = _MOST_PARAMETERS, "%s"
        if connection.vendor == "sqlite":
            most = min(most, connection.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER))
            # Django's cursor would rewrite the placeholders one by one.
            cursor, placeholder = connection.connection.cursor(), "?"
        row = f"({', '.join([placeholder] * len(self._columns))})"
        # Many rows to a statement, since the full-text index is flushed after each.
        size = most // len(self._columns)
        for start in range(0, len(self.values), size):
            rows = self.values[start : start + size]
            sql = f"INSERT INTO {self._table} ({self._names}) VALUES {', '.join([row] * len(rows))}"
            cursor.execute(sql + ending, list(chain.from_iterable(rows)))
            if with_keys:
                # AUTOINCREMENT gives each row the next number, and there is no other writer.
                keys += range(cursor.lastrowid - len(rows) + 1, cursor.lastrowid + 1)
        return keys

    def _copy(self, cursor: Any, with_keys: bool) -> list[int]:
        """PostgreSQL's COPY reports no keys, so they are drawn first."""
        names, rows, keys = self._names, self.values, []
        if with_keys:
            draw = (
                "SELECT nextval(name) FROM pg_get_serial_sequence(%s, 'id') AS name, generate_series(1, %s)"
            )
            cursor.execute(draw, [self._table, len(rows)])
            keys = sorted(key for (key,) in cursor.fetchall())
            names, rows = f"id, {names}", [[key, *row] for key, row in zip(keys, rows, strict=True)]
        with cursor.copy(f"COPY {self._table} ({names}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return keys


def delete_rows(model: type[models.Model], keys: Sequence[int]) -> None:
    """With all that depends on them. `QuerySet.delete` loads each such row, and takes several times as long."""
    if keys:
        with connection.cursor() as cursor:
            _delete_where(cursor, model, f"id IN ({', '.join(str(int(key)) for key in keys)})")


def _delete_where(cursor: Any, model: Any, condition: str) -> None:
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    for relation in model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        other, column = relation.field.model, quote(relation.field.column)
        refers = f"{column} IN (SELECT {quote(model._meta.pk.column)} FROM {table} WHERE {condition})"
        if relation.on_delete is models.CASCADE:
            _delete_where(cursor, other, refers)
        elif relation.on_delete is models.SET_NULL:
            cursor.execute(f"UPDATE {quote(other._meta.db_table)} SET {column} = NULL WHERE {refers}")
    cursor.execute(f"DELETE FROM {table} WHERE {condition}")
