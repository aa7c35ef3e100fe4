"""Keeping each report's reference and dispute in step with its annotations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db import connection, transaction

from annotator.actions.locks import hold_study
from annotator.models import (
    Annotation,
    Assignment,
    Dispute,
    Member,
    Origin,
    Reference,
    Report,
    State,
    Study,
    Task,
)
from annotator.models.annotations import as_links, as_stored
from classifier.agreement.consensus import code_dispute, link_dispute, majority_code, majority_links

T = TypeVar("T")
BATCH = 500


class Vote(NamedTuple):
    """A submitted answer. `value` is a list of links, or a code."""

    annotator_id: int
    name: str
    origin: str
    adjudicated: bool
    assisted: bool
    value: Any


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


def readers_among(votes: Sequence[Vote]) -> list[Vote]:
    """People outvote model-origin annotators, and both outvote the codes that came with an archive."""
    independent = [vote for vote in votes if not vote.adjudicated]
    named = [vote for vote in independent if vote.name != Member.LEGACY_NAME]
    return [vote for vote in named if vote.origin == Origin.HUMAN] or named or independent


def _is_designated(study: Study, vote: Vote) -> bool:
    if study.designated_id:
        return vote.annotator_id == study.designated_id
    return vote.name == Member.REFERENCE_NAME


def decide_reference(
    *, study: Study, report_id: int, task: str, votes: Sequence[Vote], waiting: bool = False
) -> Reference | None:
    """The unsaved reference for `votes`, oldest first. `waiting` says that an assigned reader has not finished."""
    readers = readers_among(votes)
    if chosen := [vote for vote in votes if vote.adjudicated][-1:]:
        source = Reference.Source.ADJUDICATED
    elif chosen := [vote for vote in readers if _is_designated(study, vote)]:
        source = Reference.Source.DESIGNATED
    elif not (chosen := readers):
        return None
    elif chosen[0].name == Member.LEGACY_NAME:
        source = Reference.Source.LEGACY
    elif waiting and chosen[0].origin == Origin.HUMAN:
        return None
    else:
        source = Reference.Source.MAJORITY if len(chosen) > 1 else Reference.Source.SINGLE
    reference = Reference(study_id=study.pk, report_id=report_id, task=task, source=source)
    if task == Task.LINKS:
        if (links := majority_links([as_links(vote.value) for vote in chosen])) is None:
            return None
        reference.links = as_stored(links)
    else:
        if (code := majority_code([vote.value for vote in chosen])) is None:
            return None
        reference.code = code
    # An adjudicator starts from the readers' answers, so what they were shown carries over.
    reference.assisted = any(vote.assisted for vote in (votes if chosen[0].adjudicated else chosen))
    reference.model_labelled = all(vote.origin == Origin.MODEL for vote in chosen)
    return reference


def decide_dispute(
    *, study: Study, report_id: int, task: str, votes: Sequence[Vote], waiting: bool = False
) -> Dispute | None:
    values = [vote.value for vote in readers_among(votes)]
    if waiting or len(values) < 2:
        return None
    score = (
        link_dispute([as_links(value) for value in values]) if task == Task.LINKS else code_dispute(values)
    )
    settled = any(vote.adjudicated for vote in votes)
    return Dispute(
        study_id=study.pk, report_id=report_id, task=task, score=score, answers=len(values), settled=settled
    )


def votes_on(task: str, report_ids: Sequence[int]) -> dict[int, list[Vote]]:
    rows = (
        Annotation.objects.filter(report_id__in=report_ids, task=task, state=State.SUBMITTED, practice=False)
        .order_by("updated_at", "pk")
        .values_list(
            "report_id",
            "annotator_id",
            "annotator__name",
            "annotator__origin",
            "adjudicated",
            "assisted",
            "links" if task == Task.LINKS else "code",
        )
    )
    votes = defaultdict(list)
    for report_id, *vote in rows:
        votes[report_id].append(Vote(*vote))
    return votes


def refresh_references(*, study: Study, task: str, report_ids: Iterable[int]) -> None:
    """Call after any change to these reports' answers or assignments."""
    for ids in batches(sorted(set(report_ids))):
        with transaction.atomic(savepoint=False):
            if connection.features.has_select_for_update:
                # Otherwise two readers who submit together each decide without the other's answer.
                list(Report.objects.filter(pk__in=ids).select_for_update(no_key=True).values_list("pk"))
            _refresh_batch(study, task, ids)


def _refresh_batch(study: Study, task: str, ids: Sequence[int]) -> None:
    unfinished = Assignment.objects.filter(report_id__in=ids, task=task, finished=False)
    # Nobody is bound to finish an open task, and practice never counts, so neither holds a reference up.
    purposes = unfinished.values_list("report_id", "sample__purpose")
    waiting = {report_id for report_id, purpose in purposes if purpose not in (None, "practice")}
    references, disputes = [], []
    for report_id, votes in votes_on(task, ids).items():
        case: dict[str, Any] = {"study": study, "report_id": report_id, "task": task, "votes": votes}
        references.append(decide_reference(**case, waiting=report_id in waiting))
        disputes.append(decide_dispute(**case, waiting=report_id in waiting))
    _replace_references(task, ids, list(filter(None, references)))
    Dispute.objects.filter(report_id__in=ids, task=task).delete()
    Dispute.objects.bulk_create(filter(None, disputes))


def _content(reference: Reference) -> tuple[Any, ...]:
    return reference.source, reference.links, reference.code, reference.assisted, reference.model_labelled


def _replace_references(task: str, ids: Sequence[int], decided: list[Reference]) -> None:
    """A reference is a new row exactly when it has changed, which is how `queries.staleness` tells."""
    wanted = {reference.report_id: reference for reference in decided}
    outdated = []
    for stored in Reference.objects.filter(report_id__in=ids, task=task):
        if stored.report_id in wanted and _content(stored) == _content(wanted[stored.report_id]):
            del wanted[stored.report_id]
        else:
            outdated.append(stored.pk)
    Reference.objects.filter(pk__in=outdated).delete()
    Reference.objects.bulk_create(wanted.values())


def refresh_study(*, study: Study) -> None:
    """Decide anew wherever someone other than the archive has answered."""
    answers = study.annotations.exclude(annotator__name=Member.LEGACY_NAME)
    for task in Task.values:
        answered = answers.filter(task=task).values_list("report_id", flat=True).distinct()
        for ids in batches(list(answered)):
            with transaction.atomic():
                hold_study(study)
                refresh_references(study=study, task=task, report_ids=ids)
