"""Which writes wait for the disk. A save does. That a report has been shown need not.

A power cut may lose the last moments of the latter, but nothing that came before an acknowledged save.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django.db import connection


@contextmanager
def _relaxed_sqlite() -> Iterator[None]:
    can_relax = connection.connection and not connection.in_atomic_block
    if can_relax:
        connection.connection.execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        if can_relax and connection.connection:
            connection.connection.execute("PRAGMA synchronous=FULL")


def _relaxed_insert(execute: Any, sql: Any, parameters: Any, many: bool, context: Any) -> Any:
    """For PostgreSQL. The setting travels among what the statement returns, and ends with its transaction."""
    if isinstance(sql, str) and sql.startswith("INSERT") and sql.endswith('"id"'):
        sql += ", set_config('synchronous_commit', 'off', true)"
    return execute(sql, parameters, many, context)


def without_waiting_for_the_disk() -> AbstractContextManager[Any]:
    """Around whole transactions."""
    return _relaxed_sqlite() if connection.vendor == "sqlite" else connection.execute_wrapper(_relaxed_insert)
