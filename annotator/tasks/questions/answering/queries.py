"""Which values of an open answer are its author's own choice."""

from typing import Any

from django.db.models import QuerySet

from annotator.events import ANSWER_SUBMITTED
from annotator.models import Annotation, Event, State
from annotator.queries.compiled import compiled
from annotator.tasks.questions import events


@compiled
def _choices_made(*, annotation: int) -> QuerySet[Event, tuple[str, Any]]:
    kinds = (events.ANSWERED, events.REST_ABSENT, ANSWER_SUBMITTED)
    return Event.objects.filter(annotation=annotation, kind__in=kinds).values_list("kind", "detail")


def only_suggested(annotation: Annotation) -> set[str]:
    """The questions whose value is still the suggestion, which the reader has neither chosen nor submitted.

    For an adjudicator, what they began from takes its place.
    """
    suggested = annotation.answer if annotation.adjudicated else annotation.suggested_answer
    standing = {name for name, value in annotation.answer.items() if suggested.get(name) == value}
    if not standing or not annotation.version:
        return standing
    if annotation.state == State.SUBMITTED:
        return set()
    for kind, detail in _choices_made(annotation=annotation.pk):
        if kind == ANSWER_SUBMITTED:
            return set()
        standing -= {detail.get("question"), *detail.get("questions", ())}
    return standing
