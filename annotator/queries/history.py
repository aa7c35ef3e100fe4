"""A study's events, as far as the asking member may see them."""

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

from annotator.models import Event, Member, Task
from annotator.queries import blinding


def visible_events(member: Member) -> QuerySet[Event]:
    """Newest first. Where `blind` is set, the event's detail about suggestions must not be shown."""
    shown, blind = Q(annotation=None) | Q(actor=member), Q()
    for task in Task.values:
        shown |= Q(annotation__task=task) & ~blinding.veiled(member, task)
        blind |= Q(annotation__task=task) & blinding.suggestions_hidden(task)
    events = member.study.events.filter(shown).annotate(blind=ExpressionWrapper(blind, BooleanField()))
    columns = ("verb", "detail", "at", "study_id", "actor__name", "report__label")
    return events.select_related("actor", "report").only(*columns).order_by("-pk")
