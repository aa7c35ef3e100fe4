"""Giving a report the text of a later version, and a lead's decision where people have answered the earlier."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.mending import NewSplit, replace_splits
from annotator.actions.references import refresh_references
from annotator.actions.suggestions import suggested_to_readers
from annotator.features.importing import events
from annotator.features.importing.actions.answers import CODE_FIELDS
from annotator.models import Annotation, Member, OldSplit, Report, State, Study, Suggestion
from annotator.models.imports import Import
from annotator.models.mending import EarlierAnswer, SplitFlag
from annotator.models.texts import OtherText
from annotator.queries.splits import split_for, stored_split
from annotator.queries.texts import unused_texts, waiting_texts
from annotator.tasks.base import TASKS
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.actions import grow_scheme
from classifier.folds import text_digest
from classifier.text import Split

_OF_A_VERSION = ("text", "digest", "date", "metadata", "marks")
# The digest stays, because a model may have learned the text.
_FORGOTTEN: dict[str, Any] = {
    "text": "",
    "date": None,
    "metadata": {},
    "marks": None,
    "codes": {},
    "batch": None,
}


def replace_texts(
    *,
    study: Study,
    texts: Sequence[tuple[OtherText, Split]],
    actor: Member | None,
    kind: str = events.TEXT_REPLACED,
) -> int:
    """Put each text, stored or not, in its report's place. Returns how many answers went back to their readers.

    The study must be held.
    """
    reports = Report.objects.in_bulk([later.report_id for later, _ in texts])
    drop_unused_texts(report_ids=list(reports))
    changes, earlier = [], []
    for later, split in texts:
        report = reports[later.report_id]
        earlier.append(
            OtherText(
                study=study,
                report=report,
                batch_id=later.batch_id,
                state=OtherText.State.EARLIER,
                revision=report.revision,
                codes=_swap_codes(report, later.codes),
                **{name: getattr(report, name) for name in _OF_A_VERSION},
            )
        )
        later.digest = text_digest(later.text)
        for name in _OF_A_VERSION:
            setattr(report, name, getattr(later, name))
        report.save(update_fields=_OF_A_VERSION)
        changes.append(NewSplit(report, split.sentences, split.sections))
    OtherText.objects.bulk_create(earlier)
    Suggestion.objects.filter(report_id__in=reports).delete()
    SplitFlag.objects.filter(report_id__in=reports, closed_at=None).update(closed_at=timezone.now())
    returned = replace_splits(study=study, changes=changes, actor=actor, kind=kind, new_texts=True)
    for later, _ in texts:
        if later.codes:
            refresh_references(study=study, task=CODES, report_ids=[later.report_id])
            coded = [(later.report_id, each["code"]) for each in later.codes.values()]
            note_grown(batch_id=later.batch_id, grown=grow_scheme(study=study, coded=coded))
    _suggest_again(list(reports))
    return returned


def note_grown(*, batch_id: int | None, grown: list[tuple[str, str]]) -> None:
    """Undoing an import takes away what its codes added to the scheme."""
    if batch_id and grown:
        batch = Import.objects.get(pk=batch_id)
        batch.grown += grown
        batch.save(update_fields=["grown"])


def _suggest_again(report_ids: list[int]) -> None:
    """A report that has only been opened must not go on showing what was suggested for the other text."""
    opened = Annotation.objects.filter(
        report_id__in=report_ids, state=State.DRAFT, version=0, adjudicated=False
    )
    for draft in opened.filter(suggested__isnull=False).select_related("report", "suggested_by__study"):
        version, report, task = draft.suggested_by, draft.report, TASKS[draft.task]
        draft.suggested = None
        if version and version.usable and not task.why_ineligible(report):
            draft.suggested = suggested_to_readers(version=version, report=report) or None
        draft.answer = draft.suggested_answer
        draft.save(update_fields=["suggested", task.column])
        draft.earlier.all().delete()


def _swap_codes(report: Report, codes: dict[str, Any]) -> dict[str, Any]:
    """Gives imported answers the codes that came with the other text, and returns those that they had."""
    had = {}
    imported = Annotation.objects.filter(report=report, task=CODES, adjudicated=False, batch__isnull=False)
    for name, code in codes.items():
        for answer in imported.filter(annotator__name=name, events=None).values("pk", *CODE_FIELDS):
            Annotation.objects.filter(pk=answer.pop("pk")).update(
                **{field: code[field] for field in CODE_FIELDS}
            )
            had[name] = answer
    return had


def drop_unused_texts(*, report_ids: Sequence[int]) -> None:
    """Texts that were waiting or declined have been overtaken."""
    OtherText.objects.filter(report_id__in=report_ids).exclude(state=OtherText.State.EARLIER).delete()


@transaction.atomic
def take_later_texts(*, actor: Member, ids: Sequence[int]) -> tuple[int, int]:
    """Returns how many reports changed, and how many answers went back to their readers."""
    study = actor.study
    hold_study(study)
    unused = unused_texts(study).filter(pk__in=ids).select_related("report")
    texts = [
        (each, split_for(study, each.text, each.report.language)) for each in unused if not each.withdrawn
    ]
    if not texts:
        return 0, 0
    return len(texts), replace_texts(study=study, texts=texts, actor=actor)


@transaction.atomic
def decline_later_texts(*, actor: Member, ids: Sequence[int]) -> int:
    hold_study(actor.study)
    waiting = list(waiting_texts(actor.study).filter(pk__in=ids).select_related("report"))
    for later in waiting:
        later.state = OtherText.State.DECLINED
        later.save(update_fields=["state"])
        kind = events.TEXT_WITHDRAWN_KEPT if later.withdrawn else events.TEXT_KEPT
        record_event(study=actor.study, actor=actor, kind=kind, report=later.report)
    return len(waiting)


def restore_texts(*, study: Study, earlier: Sequence[OtherText], actor: Member | None) -> None:
    """Take back the last replacing of some reports' texts. Of the texts that go, only the digests are kept."""
    ids = [each.report_id for each in earlier]
    revisions = {each.report_id: each.revision or 0 for each in earlier}
    splits = {}
    for old in OldSplit.objects.filter(report_id__in=ids).annotate(language=F("report__language")):
        if old.revision == revisions[old.report_id]:
            sentences, sections = stored_split(old.sentences, old.sections)
            splits[old.report_id] = Split(tuple(sentences), tuple(sections), old.language)
    texts = [(each, splits[each.report_id]) for each in earlier]
    replace_texts(study=study, texts=texts, actor=actor, kind=events.TEXT_RESTORED)
    OtherText.objects.filter(pk__in=[each.pk for each in earlier]).delete()
    for revision in set(revisions.values()):
        some = [pk for pk in ids if revisions[pk] == revision]
        OtherText.objects.filter(report_id__in=some, revision__gte=revision).update(
            revision=None, **_FORGOTTEN
        )
        OldSplit.objects.filter(report_id__in=some, revision__gt=revision).delete()
        EarlierAnswer.objects.filter(annotation__report__in=some, revision__gte=revision).delete()


def forget_first_texts(*, report_ids: Sequence[int], replaced_by: int) -> None:
    """For reports that now belong to the import which replaced their first text, as if that had never come."""
    before = OtherText.objects.filter(report=OuterRef("report"), revision__lt=OuterRef("revision")).exclude(
        text=""
    )
    replaced = OtherText.objects.filter(report_id__in=report_ids, batch=replaced_by, revision__isnull=False)
    for first in replaced.filter(~Exists(before)):
        EarlierAnswer.objects.filter(
            annotation__report=first.report_id, revision__lte=first.revision or 0
        ).delete()
        OtherText.objects.filter(pk=first.pk).update(**_FORGOTTEN)
