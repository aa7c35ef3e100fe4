from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from annotator.hosting.database import scrub
from classifier.errors import InputError
from tests.factories import make_report

RARE = "qzyxwvut"
FILES = """
SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
WHERE relnamespace IN ('public'::regnamespace, 'pg_toast'::regnamespace) AND pg_relation_filepath(oid) IS NOT NULL
"""


def is_on_disk():
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        contents = [path.read_bytes() for path in (database, Path(f"{database}-wal"))]
    else:
        with connection.cursor() as cursor:
            cursor.execute("CHECKPOINT")
            contents = [content for (content,) in cursor.execute(FILES).fetchall()]
    # SQLite's index stores only what a word does not share with the one before it.
    return any(RARE[1:].encode() in content for content in contents)


def test_neither_a_table_nor_the_search_index_keeps_a_deleted_word(transactional_db, study, reports):
    # Only the index has the word in one piece.
    make_report(study, f"FINDINGS: {RARE[:4]}\u00ad{RARE[4:]}.").delete()
    assert is_on_disk()
    scrub()
    assert not is_on_disk()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="only PostgreSQL keeps rows for older transactions")
@pytest.mark.parametrize("statement", ["SELECT pg_current_xact_id()", "SELECT 1"])
def test_scrubbing_does_not_claim_success_while_an_older_transaction_keeps_the_text(
    transactional_db, study, monkeypatch, statement
):
    report = make_report(study, f"FINDINGS: {RARE}.")
    with closing(connection.copy()) as other, other.cursor() as cursor, monkeypatch.context() as patch:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute(statement)
        report.delete()
        patch.setattr("annotator.hosting.database.OUTWAIT_SECONDS", 0.5)
        with pytest.raises(InputError, match="long transaction"):
            scrub()
    scrub()
    assert not is_on_disk()
