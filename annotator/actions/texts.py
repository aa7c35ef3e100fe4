"""Giving a report the text of a later version, and a lead's decision where people have answered the earlier."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.mending import NewSplit, replace_splits
from annotator.actions.references import refresh_references
from annotator.actions.studies import grow_scheme
from annotator.models import Annotation, Member, OldSplit, Report, Study, Suggestion, Task
from annotator.models.mending import EarlierAnswer, SplitFlag
from annotator.models.texts import OtherText
from annotator.queries.splits import split_for, stored_split
from classifier.folds import text_digest
from classifier.text import Split

_OF_A_VERSION = ("text", "digest", "date", "metadata", "marks")
_CODE = ("code", "other_codes", "code_as_typed")


def replace_texts(
    *,
    study: Study,
    texts: Sequence[tuple[OtherText, Split]],
    actor: Member | None,
    verb: str = "took a later version",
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
    returned = replace_splits(study=study, changes=changes, actor=actor, verb=verb, tasks=Task.values)
    if recoded := [(later.report_id, each["code"]) for later, _ in texts for each in later.codes.values()]:
        refresh_references(study=study, task=Task.CODES, report_ids=[pk for pk, _ in recoded])
        grow_scheme(study=study, coded=recoded)
    return returned


def _swap_codes(report: Report, codes: dict[str, Any]) -> dict[str, Any]:
    """Gives imported answers the codes that came with the other text, and returns those that they had."""
    had = {}
    imported = Annotation.objects.filter(
        report=report, task=Task.CODES, adjudicated=False, batch__isnull=False
    )
    for name, code in codes.items():
        for answer in imported.filter(annotator__name=name, events=None).values("pk", *_CODE):
            Annotation.objects.filter(pk=answer.pop("pk")).update(**{field: code[field] for field in _CODE})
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
    unused = (
        study.other_texts.filter(pk__in=ids).exclude(state=OtherText.State.EARLIER).select_related("report")
    )
    texts = [
        (each, split_for(study, each.text, each.report.language)) for each in unused if not each.withdrawn
    ]
    return len(texts), replace_texts(study=study, texts=texts, actor=actor) if texts else 0


@transaction.atomic
def decline_later_texts(*, actor: Member, ids: Sequence[int]) -> int:
    hold_study(actor.study)
    waiting = list(
        actor.study.other_texts.filter(pk__in=ids, state=OtherText.State.WAITING).select_related("report")
    )
    for later in waiting:
        later.state = OtherText.State.DECLINED
        later.save(update_fields=["state"])
        verb = "kept a withdrawn report" if later.withdrawn else "kept the answered text"
        record_event(study=actor.study, actor=actor, verb=verb, report=later.report)
    return len(waiting)


def restore_text(*, earlier: OtherText, actor: Member | None) -> None:
    """Take back the replacing of `earlier`, and leave no trace of the text that replaced it."""
    report, revision = earlier.report, earlier.revision or 0
    old = report.old_splits.get(revision=revision)
    sentences, sections = stored_split(old.sentences, old.sections)
    split = Split(tuple(sentences), tuple(sections), report.language)
    replace_texts(
        study=earlier.study, texts=[(earlier, split)], actor=actor, verb="went back to the earlier version"
    )
    report.other_texts.filter(revision__gte=revision).delete()
    OldSplit.objects.filter(report=report, revision__gt=revision).delete()
    EarlierAnswer.objects.filter(annotation__report=report, revision__gte=revision).delete()
