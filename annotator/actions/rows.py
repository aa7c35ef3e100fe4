"""Writing one row in a third of the time that `Model.save` takes, for a reader's steps. No signal is sent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Field, Model

from annotator.queries.compiled import preparing_cursor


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
    with transaction.mark_for_rollback_on_error(), preparing_cursor(database) as cursor:
        if database.vendor == "sqlite":
            row.pk = cursor.execute(sql, values).lastrowid
        else:
            row.pk = cursor.execute(f'{sql} RETURNING "id"', values).fetchone()[0]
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
    with transaction.mark_for_rollback_on_error(), preparing_cursor(database) as cursor:
        cursor.execute(
            f'UPDATE "{row._meta.db_table}" SET {columns} WHERE "id" = %s',
            [*_values(row, fields, database, is_new=False), row.pk],
        )


def delete_all(model: type[Model], keys: Sequence[int]) -> None:
    """For a model to which no other row refers."""
    if len(keys) == 1:
        with preparing_cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
            cursor.execute(f'DELETE FROM "{model._meta.db_table}" WHERE "id" = %s', keys)
    elif keys:
        model._default_manager.filter(pk__in=keys).delete()
