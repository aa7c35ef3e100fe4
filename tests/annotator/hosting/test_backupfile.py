import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from annotator.hosting import backupfile, database, drafts
from classifier.errors import InputError

TABLES = "CREATE TABLE annotator_study (name); INSERT INTO annotator_study VALUES ('a 3 mm cyst')"


def make_database(path, script):
    with closing(sqlite3.connect(path)) as made:
        made.executescript(f"PRAGMA page_size=512; {script}")
    return path


@pytest.fixture
def backup(tmp_path):
    with backupfile.writing(tmp_path / "backup") as draft:
        make_database(draft, TABLES)
    return tmp_path / "backup"


def test_a_flipped_bit_in_any_byte_is_refused(backup, tmp_path):
    data, copy = backup.read_bytes(), tmp_path / "copy"
    backupfile.copy_checked(backup, copy)
    assert b"3 mm" in copy.read_bytes() and len(data) > copy.stat().st_size == 1024
    for place, byte in enumerate(data):
        backup.write_bytes(data[:place] + bytes([byte ^ (1 << place % 8)]) + data[place + 1 :])
        with pytest.raises(InputError, match="not a Radloom backup"):
            backupfile.copy_checked(backup, copy)


def test_only_a_backup_counts_as_one(backup, tmp_path):
    older = make_database(tmp_path / "older?#", TABLES)
    foreign = make_database(tmp_path / "foreign", "CREATE TABLE patients (name)")
    installation = make_database(tmp_path / "installation", f"PRAGMA journal_mode=WAL; {TABLES}")
    found = [backupfile.is_backup(path) for path in (backup, older, foreign, installation)]
    assert found == [True, True, False, False]


def test_a_draft_in_use_is_left_alone_and_goes_with_a_failure(tmp_path):
    with pytest.raises(RuntimeError), backupfile.writing(tmp_path / "backup") as draft:
        drafts.remove_abandoned()
        assert draft.exists()
        raise RuntimeError
    assert list(tmp_path.iterdir()) == []


def test_erasing_names_a_draft_that_it_may_not_remove(transactional_db, tmp_path, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError(13, os.strerror(13), str(path))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        with drafts.draft_of(tmp_path / "backup") as draft:
            pass
        with pytest.raises(InputError, match=draft.name):
            database.scrub()
    database.scrub()
    assert not draft.exists()
