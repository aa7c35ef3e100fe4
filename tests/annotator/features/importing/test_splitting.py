import pytest
from django.db import connection

from annotator.actions.studies import create_study
from annotator.features.importing.actions import entries, splitting, storing
from annotator.features.importing.actions.storing import continue_import, store_records
from annotator.formats.record import Answer, Notice, Record
from annotator.hosting.database import ROOMY_CACHE_KILOBYTES
from annotator.models import Study
from annotator.models.imports import Import
from tests.processes import done_elsewhere, started_processes

ADVICE = "FINDINGS: A cyst.\nIMPRESSION: Benign.\nRECOMMENDATION: Ultrasound in a year."
FIELDS = ("identifier", "text", "language", "sentences", "sections", "metadata", "annotations__code")


def mixed():
    for number in range(12):
        text = f"FINDINGS: A {number} mm cyst.\0 No mass.\nVERDICT: Simple cyst, BI-RADS 2."
        yield Record(text, f"{number % 11}", annotations=[Answer("", "code", "05.311")])
        yield Record(f"Befund: Zyste von {number} mm.\nBeurteilung: Gutartig.", language="German")
        yield Notice("a file", "A remark.")


def stored(slug):
    study = create_study(slug=slug)
    study.headers = {"verdict": "conclusion"}
    study.save()
    batch = store_records(study=study, records=mixed())
    rows = [row[1:] for row in study.reports.order_by("pk").values_list(*FIELDS)]
    return rows, list(batch.problems.order_by("pk").values_list("where", "rejected"))


def test_other_processes_store_what_one_does(db, settings, monkeypatch):
    alone = stored("alone")
    settings.PROCESSES = 2
    monkeypatch.setattr(splitting, "FEW_REPORTS", 0)
    monkeypatch.setattr(splitting, "TASK_ITEMS", 5)
    monkeypatch.setattr(entries, "split_for", None)
    elsewhere = done_elsewhere(monkeypatch)
    assert stored("shared") == alone
    assert (len(elsewhere), len(alone[0])) == (24, 23)


def test_a_small_import_starts_no_process(study, settings, monkeypatch):
    settings.PROCESSES, started = 2, started_processes(monkeypatch)
    store_records(study=study, records=mixed())
    assert not started


def test_stored_reports_are_not_split_again(study, monkeypatch):
    store_records(study=study, records=[Record(ADVICE, "1")])
    monkeypatch.setattr(splitting, "find_all", None)
    assert store_records(study=study, records=[Record(ADVICE, "1")]).unchanged == 1


def test_a_split_made_ahead_gives_way_to_a_rule_that_has_changed_since(study, monkeypatch):
    monkeypatch.setattr(storing, "BATCH_ITEMS", 1)
    continue_import(
        batch=Import.objects.create(study=study, name="two", state=Import.State.RUNNING),
        records=[Record(ADVICE, "1"), Record(ADVICE, "2")],
        after_batch=lambda: Study.objects.update(settings={"also_linkable": ["recommendation"]}),
    )
    assert list(study.reports.order_by("pk").values_list("conclusion_count", flat=True)) == [1, 2]


def test_an_interrupted_import_ends_its_processes_and_keeps_whole_batches(study, settings, monkeypatch):
    def interrupt():
        assert [process.poll() for process in started] == [None]
        raise KeyboardInterrupt

    settings.PROCESSES, started = 2, started_processes(monkeypatch)
    monkeypatch.setattr(splitting, "FEW_REPORTS", 0)
    monkeypatch.setattr(splitting, "TASK_ITEMS", 1)
    monkeypatch.setattr(storing, "BATCH_ITEMS", 3)
    batch = Import.objects.create(study=study, name="stopped", state=Import.State.RUNNING)
    with pytest.raises(KeyboardInterrupt):
        continue_import(batch=batch, records=mixed(), after_batch=interrupt)
    batch.refresh_from_db()
    assert (batch.position, study.reports.count()) == (3, 2)
    assert started[0].poll() is not None


def test_sqlite_has_a_larger_cache_only_during_an_import(study):
    def note_cache():
        sizes.append(connection.connection.execute("PRAGMA cache_size").fetchone()[0])

    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL has no such setting")
    sizes = []
    note_cache()
    batch = Import.objects.create(study=study, name="one", state=Import.State.RUNNING)
    continue_import(batch=batch, records=[Record(ADVICE, "1")], after_batch=note_cache)
    note_cache()
    assert sizes == [sizes[0], -ROOMY_CACHE_KILOBYTES, sizes[0]]
