"""What the migrations work out for a database of an earlier release."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from annotator.actions import annotations, people
from annotator.models import Queue, Withdrawal
from annotator.queries.progress import Progress, study_progress
from tests.factories import answer, make_sample


def test_skips_and_a_retired_readers_reports_are_counted_anew(study, reader, colleague, reports):
    make_sample(study, reports, [reader, colleague])
    answer(reader, reports[0], links=[])
    annotations.skip(
        annotation=annotations.open_annotation(member=reader, report=reports[1], task="links"), reason="No"
    )
    people.set_retired(member=reader, retired=True)
    Withdrawal.objects.all().delete()
    Queue.objects.update(skipped=0)
    for step in import_module("annotator.migrations.0003_count_skips_and_withdrawals").Migration.operations:
        step.code(apps, SimpleNamespace(connection=connection))
    found = [row.progress for row in study_progress(study, "links")]
    assert found == [Progress(submitted=1, skipped=1, taken_back=2), Progress(to_do=4)]
