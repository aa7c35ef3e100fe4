"""The database as a whole: creating, upgrading, locking and scrubbing it."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotator import home
from annotator.hosting import backupfile, drafts, textindex
from classifier.errors import InputError

logger = logging.getLogger(__name__)

# Any numbers that nothing else in the database takes as advisory locks.
UPGRADE_LOCK = 0x7261646C
IN_USE_LOCK = UPGRADE_LOCK + 1
# Long enough for the worker of a server that has just been stopped to end.
LEAVING_MILLISECONDS = 2000
CHECKPOINT_TRIES = 3
ROOMY_CACHE_KILOBYTES = 24_000
OUTWAIT_SECONDS = 300
# Writers in any database of the server, and readers in this one.
OLDER_ARE_OVER = """
SELECT pg_snapshot_xmin(pg_current_snapshot()) > %s::xid8 AND NOT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) >= age(xid(%s::xid8))
)
"""
PREFER_LZ4 = """
SELECT set_config(name, 'lz4', false) FROM pg_settings
WHERE name = 'default_toast_compression' AND source = 'default' AND 'lz4' = ANY(enumvals)
"""
MUCH_CHANGED = """
SELECT relname FROM pg_stat_user_tables stored JOIN pg_stat_xact_user_tables own USING (relid, relname)
WHERE starts_with(relname, 'annotator_') AND stored.n_mod_since_analyze + own.n_tup_ins >= 300
"""


@contextmanager
def exclusively() -> Iterator[None]:
    """Keep other Radloom processes, on any machine, from creating, upgrading or restoring the database."""
    if connection.vendor == "sqlite":
        with home.locked(settings.HOME):
            home.touch_private(Path(connection.settings_dict["NAME"]))
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [UPGRADE_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [UPGRADE_LOCK])


def mark_in_use(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Every connection holds a lock that `alone` needs. On SQLite it does so by itself."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock_shared(%s)", [IN_USE_LOCK])


def compress_quickly(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """PostgreSQL compresses a report's text and words. Its usual method takes longer than indexing them does."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(PREFER_LZ4)


@contextmanager
def alone() -> Iterator[None]:
    """Refuse if any other Radloom process has the database open, and make those that come meanwhile wait."""
    if connection.vendor == "sqlite":
        patience = f"PRAGMA busy_timeout={LEAVING_MILLISECONDS}"
        statements = [patience, "PRAGMA locking_mode=EXCLUSIVE", "BEGIN EXCLUSIVE", "COMMIT"]
    else:
        patience = f"SET lock_timeout={LEAVING_MILLISECONDS}"
        statements = [patience, f"SELECT pg_advisory_lock({IN_USE_LOCK})", "RESET lock_timeout"]
    with connection.cursor() as cursor:
        try:
            for statement in statements:
                cursor.execute(statement)
        except OperationalError as error:
            raise InputError(
                "A server, worker or command is using the database, and what it saves would be lost. Stop them "
                "all, on every machine, and try again. Nothing was changed."
            ) from error
    try:
        yield
    finally:
        connection.close()


@contextmanager
def roomy_cache() -> Iterator[None]:
    """Around bulk inserts. With its usual 2 MB, SQLite writes and reads the same pages of an index again and again."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size=-{ROOMY_CACHE_KILOBYTES}")
    try:
        yield
    finally:
        # Not through Django, which refuses every query in a transaction that has failed.
        if connection.connection:
            connection.connection.execute(f"PRAGMA cache_size={usual}")


def migration_state(database: BaseDatabaseWrapper, name: str) -> tuple[bool, bool]:
    """Whether the database has been set up at all, and whether it lacks any of this version's changes."""
    loader = MigrationLoader(database)
    applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
    known |= {old for migration in loader.disk_migrations.values() for old in migration.replaces}
    if any(app == "annotator" for app, _ in applied - known):
        raise InputError(f"{name} was made by a newer Radloom than this one. Upgrade Radloom to open it.")
    return bool(applied), bool(set(loader.graph.nodes) - applied)


def copy_sqlite(target: Path) -> None:
    """A compact copy of one moment of the database, which makes no writer wait. `target` is an empty file."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(target)])


def safety_copy_path(occasion: str) -> Path:
    folder = settings.HOME / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"before-{occasion}-{timezone.now():%Y%m%d-%H%M%S-%f}.radloom"


def _back_up_before_upgrade() -> None:
    path = safety_copy_path("upgrade")
    try:
        with backupfile.writing(path) as draft:
            copy_sqlite(draft)
    except (OperationalError, sqlite3.Error, OSError) as error:
        raise InputError(
            f"The database needs upgrading, but could not be backed up first ({error}). Nothing was changed. "
            f"Make room in {path.parent} and try again."
        ) from None
    logger.warning("Upgrading the database. It has been backed up to %s", path)


def refresh_statistics() -> None:
    """Have PostgreSQL count the tables that have changed, which it does itself only once a tenth has.

    Until then it takes a new study for a single row, and picks plans that run for minutes.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(MUCH_CHANGED)
            for (table,) in cursor.fetchall():
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(table)}")


def prepare_database() -> None:
    """Every command starts with this. When there is nothing to do, it costs a few queries."""
    # The application imports this module before its models are ready.
    from annotator.actions.studies import add_missing_starters

    drafts.remove_abandoned()
    with exclusively():
        exists, outdated = migration_state(connection, "The database")
        if outdated:
            if exists and connection.vendor == "sqlite":
                _back_up_before_upgrade()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        textindex.install(connection)
        add_missing_starters()
    refresh_statistics()


def _outwait_transactions(cursor: Any) -> None:
    """PostgreSQL copies deleted rows into the new files while any older transaction of the server is open."""
    cursor.execute("SELECT pg_current_xact_id()::text")
    (now,) = cursor.fetchone()
    deadline = time.monotonic() + OUTWAIT_SECONDS
    while time.monotonic() < deadline:
        cursor.execute(OLDER_ARE_OVER, [now, now])
        if cursor.fetchone()[0]:
            return
        time.sleep(0.2)
    raise InputError(
        "A long transaction on the database server, such as a backup, keeps the erased text from being cleared. "
        "Resume this job later."
    )


def _rewrite_files() -> None:
    with connection.cursor() as cursor:
        if connection.vendor != "sqlite":
            _outwait_transactions(cursor)
            for table in connection.introspection.table_names():
                if table.startswith("annotator_"):
                    cursor.execute(f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(table)}")
            return
        # The index notes a deletion beside the words, and drops both only when it merges its parts.
        cursor.execute(f"INSERT INTO {textindex.TABLE}({textindex.TABLE}) VALUES ('optimize')")
        cursor.execute("VACUUM")
        for _ in range(CHECKPOINT_TRIES):
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if not cursor.fetchone()[0]:
                return
            time.sleep(1)
    raise InputError(
        "A long export or backup kept the database's log from being cleared. Resume this job later."
    )


def scrub() -> None:
    """Clear what deleted rows leave in the database's files and in drafts of it. No transaction may be open."""
    left = drafts.remove_abandoned()
    _rewrite_files()
    if left:
        raise InputError(
            f"An interrupted backup left a copy of the reports that Radloom may not remove. Ask IT to delete "
            f"{left[0]}, then resume this job."
        )
