"""Inserting many rows without making a model instance for each."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection, models


class Rows:
    """Rows for one table, made ready outside a transaction so that writing them is quick.

    `bulk_create` takes several times as long as the database does, and all of it while holding the lock.
    """

    def __init__(self, model: type[models.Model]) -> None:
        fields = [field for field in model._meta.fields if not field.primary_key]
        self.values: list[list[Any]] = []
        self._columns = {field.attname: (i, field) for i, field in enumerate(fields)}
        self._defaults = [self._prepared(field, field.get_default()) for field in fields]
        quote = connection.ops.quote_name
        names = ", ".join(quote(str(field.column)) for field in fields)
        self._sql = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES "
        self._row = f"({', '.join(['%s'] * len(fields))})"

    @staticmethod
    def _prepared(field: "models.Field[Any, Any]", value: Any) -> Any:
        if value is None:
            return None
        if isinstance(field, models.JSONField):
            return json.dumps(value, separators=(",", ":"))
        return field.get_db_prep_save(value, connection) if isinstance(field, models.DateField) else value

    def add(self, values: Mapping[str, Any]) -> None:
        """`values` are by attribute name (`study_id`); other columns take their defaults."""
        row = self._defaults.copy()
        for name, value in values.items():
            index, field = self._columns[name]
            row[index] = self._prepared(field, value)
        self.values.append(row)

    def fill(self, name: str, values: Sequence[Any]) -> None:
        """Set a plain column in every row, such as a key that is known only now."""
        index = self._columns[name][0]
        for row, value in zip(self.values, values, strict=True):
            row[index] = value

    def insert(self) -> None:
        # Many rows to a statement: SQLite's full-text index is flushed after each, and a server costs a trip.
        size = (connection.features.max_query_params or 30_000) // len(self._columns)
        with connection.cursor() as cursor:
            for start in range(0, len(self.values), size):
                rows = self.values[start : start + size]
                cursor.execute(
                    self._sql + ", ".join([self._row] * len(rows)), [v for row in rows for v in row]
                )
