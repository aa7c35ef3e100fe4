"""Keeping changes to a study out of each other's way, so that none deadlocks or decides on stale rows.

Readers' saves share the study. Whatever changes people, samples, queues or reports in bulk holds it alone.
Either is the first lock that its transaction takes, and lasts until that ends. SQLite has one writer at a
time, and needs neither.
"""

from django.db import connection

from annotator.models import Study
from annotator.queries.compiled import preparing_cursor

# The first half of the key, which sets these apart from other advisory locks.
_STUDIES = 1


def _lock(function: str, study: Study) -> None:
    if connection.vendor == "postgresql":
        with preparing_cursor(connection) as cursor:
            cursor.execute(f"SELECT {function}(%s::integer, %s::integer)", [_STUDIES, study.pk])


def share_study(study: Study) -> None:
    _lock("pg_advisory_xact_lock_shared", study)


def hold_study(study: Study) -> None:
    _lock("pg_advisory_xact_lock", study)
