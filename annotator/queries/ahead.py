"""A reader's queue as it will stand once the reports that they are leaving are finished."""

from collections.abc import Mapping
from copy import copy
from typing import NamedTuple

from django.db.models import Subquery

from annotator.models import Assignment, Member, Queue, State
from annotator.queries import queues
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


def outlook(member: Member, task: str, position: int, leaving: list[int]) -> Outlook:
    """One statement reads the counts and the states of the reports `leaving`, which may be saved at any moment."""
    own = Assignment.objects.filter(annotator=member, task=task).values("state")
    states = {f"state_{pk}": Subquery(own.filter(report_id=pk)) for pk in leaving}
    counts = one_or_none(Queue.objects.filter(annotator=member, task=task).annotate(**states))
    counted = {pk: getattr(counts, f"state_{pk}", None) for pk in leaving}
    return Outlook(counts or Queue(task=task), queues.stretch(member, task, position), counted)
