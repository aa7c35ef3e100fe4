"""Two people act at once. Each test holds the first just short of its commit until the second has begun."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.actions import annotations, people, samples
from annotator.actions.erasing import erase_report
from annotator.features.splits.actions import mend_split
from annotator.models import Member
from classifier.errors import InputError
from classifier.text import mending
from tests.factories import client_of, make_member, make_sample

pytestmark = pytest.mark.django_db(transaction=True)


def interleaved(first, second):
    """Start `second` once `first` has written its first row, and give it time to run into any lock."""
    wrote = threading.Event()

    def pausing(execute, sql, *rest):
        result = execute(sql, *rest)
        if sql.startswith(("UPDATE", "INSERT", "DELETE")) and not wrote.is_set():
            wrote.set()
            time.sleep(0.4)
        return result

    def run(action, wrapper):
        try:
            with connection.execute_wrapper(wrapper):
                return action()
        except InputError as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        ahead = pool.submit(run, first, pausing)
        assert wrote.wait(20)
        behind = pool.submit(run, second, lambda execute, *rest: execute(*rest))
        return ahead.result(), behind.result()


@pytest.mark.parametrize("way", ["demote", "retire"])
def test_two_leads_who_remove_each_other_leave_one(study, lead, way):
    other = make_member(study, "lead-2", "lead")

    def remove(member):
        if way == "demote":
            return lambda: people.set_role(member=member, role="viewer")
        return lambda: people.set_retired(member=member, retired=True)

    assert "only lead" in str(interleaved(remove(lead), remove(other))[1])
    assert list(Member.objects.filter(role="lead", retired=False)) == [other]


@pytest.mark.parametrize("submit_first", [True, False])
@pytest.mark.parametrize("change", ["mend", "erase", "close", "retire"])
def test_a_submission_and_a_leads_change_take_turns(study, lead, reader, reports, change, submit_first):
    report, sample = reports[0], make_sample(study, reports, [reader])
    draft = annotations.open_annotation(member=reader, report=report, task="links")
    client = client_of(reader)
    joined = mending.merge(
        mending.pieces_of(report.text, report.document.sentences, [], "en"), report.sentences[1][0]
    )
    act = {
        "mend": lambda: mend_split(report=report, pieces=joined, revision=1, actor=lead),
        "erase": lambda: erase_report(report=report, actor=lead),
        "close": lambda: samples.close_sample(sample=sample),
        "retire": lambda: people.set_retired(member=reader, retired=True),
    }[change]

    def submit():
        body = {"kind": "submit", "seen": draft.answer, "revision": 1}
        return client.post(f"/s/breast/answers/{draft.pk}/", body, "application/json").status_code

    status, outcome = interleaved(submit, act) if submit_first else reversed(interleaved(act, submit))
    assert not isinstance(outcome, InputError)
    assert status == (200 if submit_first else {"mend": 409, "erase": 404}.get(change, 200))
    queue, held = reader.queues.get(task="links"), reader.assignments
    assert (queue.total, queue.finished) == (held.count(), held.filter(finished=True).count())


def test_a_retry_that_waits_for_its_original_is_not_carried_out(reader, reports):
    first, second = (
        annotations.open_annotation(member=reader, report=reports[0], task="links") for _ in range(2)
    )
    activity = annotations.Activity(token="a", seconds=4)
    interleaved(
        lambda: annotations.submit(annotation=first, answer=[], activity=activity),
        lambda: annotations.submit(annotation=second, answer=[], activity=activity),
    )
    first.refresh_from_db()
    assert (first.seconds, first.events.count()) == (4, 1)
