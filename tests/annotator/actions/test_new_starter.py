"""An upgrade brings another starter, to studies that hold the suggestions of the old one."""

import io

import pytest
from django.core.management import call_command

from annotator.actions.annotations import open_annotation
from annotator.actions.suggestions import suggest_reports
from annotator.jobs.worker import follow_changes, work_off
from annotator.queries.learning import version_in_use
from tests.factories import make_report

pytestmark = pytest.mark.parametrize("task", ["links", "codes"])


def stored(report, task):
    return report.suggestions.get(version__task=task).data


def shown(member, report, task):
    return open_annotation(member=member, report=report, task=task).suggested


@pytest.fixture
def upgraded(study, lead, task):
    """A report that was read before the upgrade, and one that was not. What the old starter said is marked."""
    read, unread = make_report(study), make_report(study)
    version = version_in_use(study, task)
    suggest_reports(version=version, reports=study.reports.all())
    for report in (read, unread):
        report.suggestions.update(data=stored(report, task) | {"old": True})
    assert "old" in shown(lead, read, task)
    study.versions.update(scores={})
    return read, unread


def test_the_worker_renews_once_what_nobody_has_seen(study, lead, reader, task, upgraded):
    read, unread = upgraded
    before = stored(read, task)
    for jobs in (1, 0):
        follow_changes(0)
        assert work_off() == jobs
    assert "old" not in stored(unread, task)
    assert stored(read, task) == shown(lead, read, task) == shown(reader, read, task) == before


def test_so_does_the_command(task, upgraded):
    call_command("suggest", "breast", "--task", task, stdout=io.StringIO())
    assert ["old" in stored(report, task) for report in upgraded] == [True, False]


def test_readers_who_come_before_the_worker_get_the_new_starters(lead, reader, task, upgraded):
    _read, unread = upgraded
    assert "old" not in shown(lead, unread, task)
    assert shown(reader, unread, task) == shown(lead, unread, task)
