"""A reader's queue as it will stand once the reports that they are leaving are finished."""

from collections.abc import Mapping
from copy import copy
from typing import Any, NamedTuple

from django.db.models import QuerySet, Subquery

from annotator.models import Access, Assignment, Member, ModelVersion, Queue, State, Study
from annotator.queries import queues
from annotator.queries.compiled import compiled
from annotator.queries.rows import one_or_none


class Outlook(NamedTuple):
    counts: Queue
    stretch: queues.Stretch
    # By report, the state that `counts` has it in. A report that is not in the queue has none.
    counted: dict[int, str | None]

    def after(self, states: Mapping[int, str]) -> tuple[Queue, queues.Stretch]:
        """With these reports submitted or skipped."""
        counts = copy(self.counts)
        for report_id, state in states.items():
            before = self.counted[report_id]
            if before is not None:
                counts.finished += before not in (State.SUBMITTED, State.SKIPPED)
                counts.skipped += (state == State.SKIPPED) - (before == State.SKIPPED)
        rows = [(pk, label, states.get(pk, state), place) for pk, label, state, place in self.stretch.rows]
        return counts, self.stretch._replace(rows=rows)


@compiled
def _counts_with_states(*, reader: int, task: str, **reports: int) -> QuerySet[Queue]:
    own = Assignment.objects.filter(annotator=reader, task=task).values("state")
    states = {name: Subquery(own.filter(report=report)) for name, report in reports.items()}
    return Queue.objects.filter(annotator=reader, task=task).annotate(**states)


def outlook(member: Member, task: str, position: int, leaving: list[int]) -> Outlook:
    """One statement reads the counts and the states of the reports `leaving`, which may be saved at any moment."""
    reports = {f"state_{place}": pk for place, pk in enumerate(leaving)}
    counts = one_or_none(_counts_with_states(reader=member.pk, task=task, **reports))
    counted = {pk: getattr(counts, name, None) for name, pk in reports.items()}
    return Outlook(counts or Queue(task=task), queues.stretch(member, task, position), counted)


@compiled
def _study(*, key: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=key)


def stored_study(study: Study) -> Study:
    """As it is now."""
    if (stored := one_or_none(_study(key=study.pk))) is None:
        raise Study.DoesNotExist
    return stored


@compiled
def version_with(*, study: int, key: int) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(study=study, pk=key)


@compiled
def opened_since(*, study_slug: str, username: str, line: int) -> QuerySet[Access, Any]:
    """The identifiers in each of a person's openings, from this line of the access log on."""
    lines = Access.objects.filter(study_slug=study_slug, username=username, action="opened", pk__gte=line)
    return lines.values_list("reports", flat=True)
