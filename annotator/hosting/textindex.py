"""The full-text index of reports, which the database keeps up to date and `queries.search` reads.

It is derived data, and no part of the migrations: `install` makes whatever is missing. That also covers SQLite's
way of altering a table, which drops its triggers.
"""

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper

TABLE = "report_words"

_ADD = f"INSERT INTO {TABLE}(rowid, text) VALUES (new.id, new.text);"
_REMOVE = f"INSERT INTO {TABLE}({TABLE}, rowid, text) VALUES ('delete', old.id, old.text);"
TRIGGERS = {
    f"{TABLE}_insert": f"AFTER INSERT ON annotator_report BEGIN {_ADD} END",
    f"{TABLE}_delete": f"AFTER DELETE ON annotator_report BEGIN {_REMOVE} END",
    f"{TABLE}_update": (
        f"AFTER UPDATE OF text ON annotator_report WHEN old.text != new.text BEGIN {_REMOVE} {_ADD} END"
    ),
}

# PostgreSQL's parser takes "s/p" for a file and the end of "L4-5" for a negative number, so it is given only
# words, with their accents off. The "simple" configuration has no stop words, and so keeps "no".
POSTGRESQL_WORDS = r"""
CREATE OR REPLACE FUNCTION radloom_words(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
SELECT regexp_replace(
    CASE WHEN octet_length($1) = length($1) THEN $1
    ELSE regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g') END,
    '[^[:alnum:]]+', ' ', 'g')
$$"""


def _install_sqlite(database: BaseDatabaseWrapper) -> None:
    with database.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        if TRIGGERS.keys() <= {name for (name,) in cursor.fetchall()}:
            return
        with transaction.atomic(database.alias):
            cursor.execute(
                f"CREATE VIRTUAL TABLE IF NOT EXISTS {TABLE} USING fts5(text, content='annotator_report', "
                "content_rowid='id', columnsize=0, tokenize='unicode61 remove_diacritics 2')"
            )
            for name, body in TRIGGERS.items():
                cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {body}")
            cursor.execute(f"INSERT INTO {TABLE}({TABLE}) VALUES ('rebuild')")


def _install_postgresql(database: BaseDatabaseWrapper) -> None:
    with database.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [TABLE])
        if cursor.fetchone()[0]:
            return
        with transaction.atomic(database.alias):
            cursor.execute(POSTGRESQL_WORDS)
            # Stored, because a phrase is checked against the words of each report that the index offers.
            cursor.execute(
                "ALTER TABLE annotator_report ADD COLUMN IF NOT EXISTS words tsvector GENERATED ALWAYS AS "
                "(to_tsvector('simple', radloom_words(left(text, 100000)))) STORED"
            )
            cursor.execute(f"CREATE INDEX {TABLE} ON annotator_report USING gin (words)")


def install(database: BaseDatabaseWrapper) -> None:
    if "annotator_report" in database.introspection.table_names():
        (_install_sqlite if database.vendor == "sqlite" else _install_postgresql)(database)


def remove_from_sqlite(database: BaseDatabaseWrapper) -> None:
    with database.cursor() as cursor:
        for name in TRIGGERS:
            cursor.execute(f"DROP TRIGGER IF EXISTS {name}")
        cursor.execute(f"DROP TABLE IF EXISTS {TABLE}")
