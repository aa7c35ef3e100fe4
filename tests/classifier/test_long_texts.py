"""Calls are counted here. What a regular expression does shows only in `tests.benchmarks.long_texts`."""

import time

import pytest
from joblib import delayed, parallel_config

from classifier.caches import forgetting
from classifier.checks import check_completeness, effort, messages
from classifier.checks.kinds import CRITICAL, UNCHECKED
from classifier.parallel import Parallel
from classifier.progress import stoppable
from classifier.text import read_document
from tests.long_texts import READERS, SHAPES, Report
from tests.work import growth

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize(
    ("reader", "shape", "characters"),
    [
        ("links", "denials in one sentence", 1000),
        ("links", "levels", 400),
        ("mining", "denials in one sentence", 2100),
        ("completeness", "many conclusions", 1000),
        ("completeness", "many denying conclusions", 1000),
        ("completeness", "many measured conclusions", 1000),
        ("codes", "denials in one conclusion", 1000),
        ("codes", "infections", 1000),
        ("questions", "denials in one sentence", 300),
        ("questions", "sizes", 350),
        ("hiding", "densities", 500),
        ("split", "one remark", 1000),
        ("split", "headers", 1000),
    ],
)
def test_work_grows_in_step_with_the_text(reader, shape, characters):
    def read(size):
        READERS[reader](Report.of(SHAPES[shape].text(size), "en"))

    read(200)
    assert growth(read, characters) < 6


def test_a_check_that_runs_out_of_steps_says_so_and_leaves_the_others_theirs(monkeypatch):
    findings = "".join(f"A {size} mm cyst in the left kidney. " for size in range(1, 16))
    conclusions = "No left renal stone or mass. " * 15
    document = read_document(f"FINDINGS: Pneumothorax. {findings}\nIMPRESSION: {conclusions}")
    assert UNCHECKED not in {note.kind for note in check_completeness(document, [])}
    monkeypatch.setattr(effort, "MOST_STEPS", 500)
    first, second, *_ = check_completeness(document, [])
    assert (first.kind, first.message) == (UNCHECKED, messages.TOO_MUCH_TO_COMPARE)
    assert (second.kind, second.finding) == (CRITICAL, 0)


def test_many_findings_with_many_conclusions_cost_no_more_than_the_bound(monkeypatch):
    monkeypatch.setattr(effort, "MOST_STEPS", 1000)

    def check(times):
        findings, conclusions = "Left renal cyst, no right mass. ", "Right renal stone, no left cyst. "
        check_completeness(
            read_document(f"FINDINGS: {findings * times}\nIMPRESSION: {conclusions * times}"), []
        )

    assert growth(check, 20) < 5


def test_the_unread_end_of_a_sentence_is_noted():
    document = read_document(
        f"FINDINGS: Clear lungs. No {'very ' * 400}odd, pneumothorax.\nIMPRESSION: Normal."
    )
    [note] = check_completeness(document, [])
    assert note[:3] == (UNCHECKED, 1, None)
    assert messages.translated(note.message).startswith("A sentence is over 2,000 characters long.")


class Cancelled(Exception):
    pass


def cancel_after(places):
    left = iter(range(places))

    def check():
        if next(left, None) is None:
            raise Cancelled

    return stoppable(check)


@pytest.mark.parametrize("reader", ["split", "links", "completeness", "codes", "questions"])
def test_reading_can_be_cancelled_within_a_report(reader):
    report = Report.of(SHAPES["list items"].text(700), "en")
    READERS[reader](Report.of(SHAPES["list items"].text(20), "en"))
    with pytest.raises(Cancelled), forgetting(), cancel_after(50):
        READERS[reader](report)


def test_waiting_for_workers_can_be_cancelled():
    with pytest.raises(Cancelled), parallel_config("threading"), cancel_after(0):
        Parallel(n_jobs=2)(delayed(time.sleep)(0) for _ in range(2))
