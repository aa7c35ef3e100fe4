"""Writing one row in a third of the time that `Model.save` takes, for a reader's steps. No signal is sent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Field, Model


def _values(row: Model, fields: Iterable[Field[Any, Any]], database: Any, *, is_new: bool) -> list[Any]:
    return [field.get_db_prep_save(field.pre_save(row, is_new), database) for field in fields]


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Field[Any, Any]]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places})', fields


def insert(row: Model) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insertion(type(row))
    values = _values(row, fields, database, is_new=True)
    with transaction.mark_for_rollback_on_error(), database.cursor() as cursor:
        if database.vendor == "sqlite":
            row.pk = cursor.execute(sql, values).lastrowid
        else:
            [row.pk] = cursor.execute(f'{sql} RETURNING "id"', values).fetchone()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_all(rows: Sequence[Model]) -> None:
    """Of one model."""
    if len(rows) == 1:
        insert(rows[0])
    elif rows:
        type(rows[0])._default_manager.bulk_create(rows)


def update(row: Model, names: Sequence[str]) -> None:
    """Store these fields of a row that is locked."""
    database = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    with transaction.mark_for_rollback_on_error(), database.cursor() as cursor:
        cursor.execute(
            f'UPDATE "{row._meta.db_table}" SET {columns} WHERE "id" = %s',
            [*_values(row, fields, database, is_new=False), row.pk],
        )
