"""Loading what a reader's first steps need before the reader comes: models, schemes, the lexicon and their indexes.

Each takes up to seconds on first use, after every start and again for a new model. So a thread of the server suggests
for a few reports, in the studies that were last worked in, and drops the results.
"""

import logging
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import ObjectDoesNotExist
from django.db import Error as DatabaseError
from django.db import connection

from annotator.actions.suggestions import compute_suggestions
from annotator.models import Event, ModelVersion, Report, Study
from annotator.queries.access import whole_studies
from annotator.queries.learning import version_in_use
from annotator.queries.lexicon import added_terms
from annotator.queries.reports import from_an_end
from annotator.tasks.base import TASKS
from classifier.errors import InputError

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2.0
# More might push each other's models out of the cache.
STUDIES = 3
_EVENTS_SURVEYED, _REPORTS_SURVEYED = 500, 300


def _last_worked_in() -> list[Study]:
    latest = Event.objects.order_by("-pk").values_list("study", flat=True)[:_EVENTS_SURVEYED]
    keys = list(dict.fromkeys(latest))[:STUDIES]
    return sorted(whole_studies().filter(pk__in=keys), key=lambda study: keys.index(study.pk))


def _some_reports(study: Study, task: str) -> list[Report]:
    """One in each language, since each has its own indexes."""
    first = from_an_end(study.pk).values("pk")[:_REPORTS_SURVEYED]
    eligible = Report.objects.filter(TASKS[task].eligible, pk__in=first)
    return list(Report.objects.filter(pk__in=dict(eligible.values_list("language", "pk")).values()))


def _rehearse(version: ModelVersion, reports: list[Report]) -> None:
    # A reader's page will say what is wrong with the model.
    with suppress(InputError):
        for report, suggestion in zip(
            reports, compute_suggestions(version=version, reports=reports), strict=True
        ):
            TASKS[version.task].pages.rehearse(version, report, suggestion.data)


class Warming:
    def __init__(self) -> None:
        self._done: dict[tuple[int, str], Hashable] = {}

    def __call__(self) -> None:
        for study in _last_worked_in():
            for name, task in TASKS.of(study).items():
                version = version_in_use(study, name)
                rests_on = (version.pk, task.learner.revision(study), added_terms(study))
                if self._done.get((study.pk, name)) != rests_on and (reports := _some_reports(study, name)):
                    self._done[study.pk, name] = rests_on
                    _rehearse(version, reports)


@contextmanager
def kept_warm() -> Iterator[None]:
    over, warm = threading.Event(), Warming()

    def keep_warm() -> None:
        while not over.wait(PAUSE_SECONDS):
            try:
                connection.close_if_unusable_or_obsolete()
                warm()
            except (DatabaseError, ObjectDoesNotExist):
                # The database is away, or a study has just been erased.
                connection.close()
            except Exception:
                logger.exception("Could not load a model ahead of its readers")

    threading.Thread(target=keep_warm, name="warming", daemon=True).start()
    try:
        yield
    finally:
        over.set()
