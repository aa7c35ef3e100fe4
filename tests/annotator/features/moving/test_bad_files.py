"""A study file that is damaged, or made to do harm, is refused and leaves nothing behind."""

import gzip
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.features.moving.actions import opening
from annotator.features.moving.actions.opening import discard_abandoned_openings, open_study
from annotator.formats import limits
from annotator.formats.tables import study_file
from annotator.formats.tables.study_file import Heading, StudyFile, study_chunks
from annotator.models import Report, Study, User
from annotator.queries.access import studies_of
from classifier.errors import InputError
from tests.annotator.features.moving.test_moving import OLD_FILES

SOUND = (OLD_FILES[-1] / "busy.radloom-study").read_bytes()
pytestmark = pytest.mark.django_db


def opened(content, **options):
    return open_study(file=io.BytesIO(content), **options)


def refusal(content):
    with pytest.raises(InputError) as raised:
        opened(content)
    assert not Study.objects.exists() and not Report.objects.exists()
    return str(raised.value)


def rewritten(table, change):
    """The sound file with a right checksum, after `change` has had the rows of one table as dictionaries."""
    tables = {}
    for entry in StudyFile(io.BytesIO(SOUND)):
        if isinstance(entry, Heading):
            columns, rows = entry.columns, tables.setdefault(entry.table, [])
        else:
            rows.append(dict(zip(columns, entry, strict=True)))
    change(tables.setdefault(table, []))
    entries = []
    for name, rows in tables.items():
        if rows:
            entries += [Heading(name, list(rows[0])), *(list(row.values()) for row in rows)]
    return b"".join(study_chunks(entries))


def with_cell(table, column, value):
    return rewritten(table, lambda rows: [row.update({column: value}) for row in rows])


def test_damage_is_noticed_packed_or_not():
    plain = gzip.decompress(SOUND)
    without_last_line = plain[: plain.rindex(b"{")]
    for content in (
        SOUND[:-3],
        SOUND[:5000] + SOUND[5001:],
        plain.replace(b"cyst", b"mass"),
        without_last_line,
    ):
        assert "damaged or cut short" in refusal(content)
    for content in (b"", b"id,text\n", gzip.compress(b'{"text": "Clear."}\n')):
        assert "not a study file" in refusal(content)
    assert opened(plain).report_count == 29


def test_a_newer_file_asks_for_an_upgrade():
    newer = gzip.decompress(SOUND).replace(b":%d}" % study_file.FORMAT, b":99}", 1)
    for content in (
        newer,
        with_cell("Member", "user", 1),
        rewritten("User", lambda rows: rows.append({"id": 1})),
    ):
        assert refusal(content) == study_file.NEWER


def test_a_column_that_was_added_later_takes_its_default():
    study = opened(rewritten("Sample", lambda rows: [row.pop("held_out") for row in rows]))
    assert set(study.samples.values_list("held_out", flat=True)) == {False}


def test_a_file_that_unpacks_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10_000)
    assert "unpacks to more" in refusal(gzip.compress(b'{"radloom_study":1}\n' + (b" " * 999 + b"\n") * 2000))


@pytest.mark.parametrize(
    ("table", "column", "value", "cause"),
    [
        ("Study", "designated", 999, "designated annotator is missing"),
        ("Study", "guideline_version", 9, "guideline is missing"),
        ("Study", "settings", {"earlier_rules": [{"text": ""}]}, "settings is of the wrong kind"),
        ("Member", "role", "owner", "role is of the wrong kind"),
        ("Member", "name", "twin", "twice"),
        ("Member", "id", 1, "out of order"),
        ("Report", "text", "Short.", "must lie within"),
        ("Report", "identifier", "a\0b", "Line "),
        ("Report", "revision", 2**40, "revision is of the wrong kind"),
        ("Report", "batch", 999, "batch is not in the file"),
        ("ModelVersion", "in_use", False, "a model is missing"),
        ("Suggestion", "data", {"code": "05.311"}, "suggests no"),
        ("Annotation", "value", [[0, 99]], "not there"),
        ("Annotation", "value", "yes", "value is of the wrong kind"),
        ("Annotation", "suggested", {"links": 1}, "suggested is of the wrong kind"),
        ("Annotation", "task", "<b>", "task is of the wrong kind"),
        ("Annotation", "code", "<b>", "no ACR code"),
        ("Event", "detail", {"added": [1]}, "detail is of the wrong kind"),
        ("EarlierAnswer", "fields", {"report_id": 1}, "fields is of the wrong kind"),
        ("Audit", "suggestions", {}, "no suggestion"),
        ("Analysis", "data", {"report": {}}, "data is of the wrong kind"),
        ("Event", "detail", {"finding": 1}, "half a link"),
    ],
)
def test_values_that_would_break_a_page_are_refused(table, column, value, cause):
    assert cause in refusal(with_cell(table, column, value))


def test_a_model_that_does_not_open_is_dropped_and_the_study_is_kept():
    study = opened(with_cell("ModelFile", "data", "AAAA"))
    assert study.versions.get(task="codes", in_use=True).is_starter
    assert "could not be used" in study.versions.get(task="codes", number=1).remark


def test_a_half_opened_study_is_out_of_sight_and_goes_once_its_process_has_died(monkeypatch):
    administrator = User.objects.create_superuser("it")

    def die(done, total):
        if Report.objects.exists():
            assert not studies_of(administrator).exists()
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(opening, "_discard", lambda study: None)
        opened(SOUND, progress=die)
    discard_abandoned_openings()
    assert Study.objects.update(created_at=timezone.now() - timedelta(hours=1)) == 1
    discard_abandoned_openings()
    assert not Study.objects.exists()
