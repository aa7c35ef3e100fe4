"""Queries that are compiled once and run with other values. No result is ever kept.

Building and compiling a queryset takes five to fifty times as long as running it, and a reader's every step has a
dozen. So the function that builds one is decorated, and then gives its rows:

    @compiled
    def _waiting(task: str, *, reader: int) -> QuerySet[Assignment]:
        return Assignment.objects.filter(annotator=reader, task=task, finished=False)

    assignments = _waiting(task, reader=member.pk)

Positional arguments shape the SQL, and the function is called anew for each set of them. One may be a `Member`,
which stands for all that is stored in its row and its study's, as the rules of `blinding` need. The function must
read nothing else: no clock, and no other query's result.

Keyword arguments are only put into the SQL. Each is a whole number, a text, a time, or a list for `__in`. The
function gets stand-ins for them, and must not look at them.
"""

import functools
import hashlib
from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable
from django.db.models.query import get_related_populators as related_populators  # type: ignore[attr-defined]
from django.db.models.sql import UpdateQuery

from annotator.models import Member

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

MOST_STATEMENTS = 4000
# Longer lists are bulk work's, whose tables may grow manyfold while a plan is kept.
_LONGEST_PREPARED = 32
_VALUES: dict[Any, Callable[[Any], Any]] = {ValuesListIterable: tuple, FlatValuesListIterable: itemgetter(0)}
_LARGEST_NUMBER = 2**63 - 1
_statements: dict[Hashable, "_Statement"] = {}


class Update(NamedTuple):
    rows: QuerySet[Any]
    values: dict[str, Any]


class _Parameter(NamedTuple):
    """A keyword argument, or one place in a list."""

    name: str
    place: int | None = None

    def value(self, values: dict[str, Any], database: Any) -> Any:
        value = values[self.name]
        if self.place is not None:
            value = value[min(self.place, len(value) - 1)]
        if isinstance(value, str):
            return value
        if isinstance(value, datetime):
            return database.ops.adapt_datetimefield_value(value)
        # A number from an address may be more than the database can take. No row has the largest either.
        return max(-_LARGEST_NUMBER, min(value, _LARGEST_NUMBER))


class _StandIn(Expression):
    def __init__(self, name: str, length: int | None) -> None:
        super().__init__()
        self.name, self.length = name, length

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        if self.length is None:
            return "%s", [_Parameter(self.name)]
        places = ", ".join(["%s"] * self.length)
        return f"({places})", [_Parameter(self.name, place) for place in range(self.length)]


def _instances(compiler: Any) -> Callable[[Any], Model]:
    """Makes of a row what `ModelIterable` does."""
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column, _sql, _alias in compiler.select[own]]
    related = related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)
    annotations = compiler.annotation_col_map

    def instance(row: Any) -> Model:
        made: Model = model.from_db(DEFAULT_DB_ALIAS, names, row[own])
        for each in related:
            each.populate(row, made)
        for name, place in annotations.items():
            setattr(made, name, row[place])
        return made

    return instance


def preparing_cursor(database: Any) -> Any:
    """On PostgreSQL, Django's own puts the values into the text, so that each statement is planned anew."""
    cursor = database.cursor()
    if database.vendor == "postgresql":
        from psycopg import Cursor

        cursor.cursor = Cursor(database.connection)
    return cursor


def _with_constants(sql: str, parameters: Sequence[Any]) -> tuple[str, list[_Parameter]]:
    """PostgreSQL's plan for a prepared statement can then go by their values."""
    quoted = [
        "%s" if isinstance(each, _Parameter) else connection.ops.compose_sql("%s", [each]).replace("%", "%%")  # type: ignore[attr-defined]
        for each in parameters
    ]
    return sql.replace("%%", "%%%%") % tuple(quoted), [
        each for each in parameters if isinstance(each, _Parameter)
    ]


class _Statement:
    def __init__(self, built: QuerySet[Any, Any] | Update, *, is_short: bool) -> None:
        query = built.rows.query.chain(UpdateQuery) if isinstance(built, Update) else built.query
        compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        if isinstance(built, Update):
            query.add_update_values(built.values)  # type: ignore[attr-defined]
            if query.count_active_tables() > 1:
                raise TypeError("A compiled update cannot filter by another table.")
        self.sql, self.parameters = compiler.as_sql()
        self.is_prepared = is_short and connection.vendor == "postgresql"
        if self.is_prepared:
            self.sql, self.parameters = _with_constants(self.sql, self.parameters)
        if not isinstance(built, Update):
            self.converters = compiler.get_converters([column for column, _sql, _alias in compiler.select])
            kind = built._iterable_class
            self.make = _instances(compiler) if kind is ModelIterable else _VALUES[kind]

    def _cursor(self, database: Any) -> Any:
        return preparing_cursor(database) if self.is_prepared else database.cursor()

    def _filled(self, values: dict[str, Any], database: Any) -> list[Any]:
        return [
            each.value(values, database) if isinstance(each, _Parameter) else each for each in self.parameters
        ]

    def rows(self, values: dict[str, Any]) -> list[Any]:
        database = connections[DEFAULT_DB_ALIAS]
        with self._cursor(database) as cursor:
            cursor.execute(self.sql, self._filled(values, database))
            rows = list(map(list, cursor.fetchall()))
        for place, (converters, column) in self.converters.items():
            for convert in converters:
                for row in rows:
                    row[place] = convert(row[place], column, database)
        return list(map(self.make, rows))

    def count_changed(self, values: dict[str, Any]) -> int:
        database = connections[DEFAULT_DB_ALIAS]
        with self._cursor(database) as cursor:
            cursor.execute(self.sql, self._filled(values, database))
            return int(cursor.rowcount)


def _shape(argument: Any) -> Hashable:
    if isinstance(argument, Member):
        rows = (argument, argument.study)
        stored = [getattr(row, field.attname) for row in rows for field in row._meta.concrete_fields]
        return hashlib.blake2b(repr(stored).encode()).digest()
    if not isinstance(argument, str | int):
        raise TypeError(f"A compiled query cannot be shaped by a {type(argument).__name__}.")
    return argument


def _statement(build: Callable[..., Any], shaping: tuple[Any, ...], values: dict[str, Any]) -> _Statement:
    # A list is filled up to a power of two with its last value, so that a few statements serve every length.
    lengths = {
        name: 1 << (len(each) - 1).bit_length() for name, each in values.items() if isinstance(each, list)
    }
    key = (build, *map(_shape, shaping), *values, *lengths.items())
    if (statement := _statements.get(key)) is None:
        is_short = all(length <= _LONGEST_PREPARED for length in lengths.values())
        stand_ins = {name: _StandIn(name, lengths.get(name)) for name in values}
        statement = _Statement(build(*shaping, **stand_ins), is_short=is_short)
        if len(_statements) >= MOST_STATEMENTS:
            _statements.clear()
        _statements[key] = statement
    return statement


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """For a queryset of objects, or a `values_list`. With an empty list among the values, there are no rows."""

    @functools.wraps(build)
    def rows(*shaping: Any, **values: Any) -> list[Row]:
        return [] if [] in values.values() else _statement(build, shaping, values).rows(values)

    return rows


def compiled_update(build: Callable[Arguments, Update]) -> Callable[Arguments, int]:
    """The decorated function says how many rows it has changed."""

    @functools.wraps(build)
    def update(*shaping: Any, **values: Any) -> int:
        return _statement(build, shaping, values).count_changed(values)

    return update
