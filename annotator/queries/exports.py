"""A study as records and as tables, a few hundred reports at a time. Commands pass no member and see all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotator.formats.record import Answer, Designated, Record
from annotator.models import Annotation, Member, Reference, Report, State, Study, Suggestion, Task
from annotator.queries import blinding
from annotator.queries.schemes import scheme_of
from classifier.codes.suggestion import CodeSuggestion
from classifier.document import Section, Sentence

PAGE = 500
_OWN_KEYS = ("practice", "skip_reason", "guideline_version", "independent", "suggested")
_ANSWER_FIELDS = (
    "origin",
    "state",
    "adjudicated",
    "assisted",
    "seconds",
    "note",
    "code_as_typed",
    "other_codes",
)


class Exported(NamedTuple):
    record: Record
    suggestions: dict[str, Any]
    """In the form of the record's `suggestions`."""


def report_pages(reports: QuerySet[Report], *fields: str) -> Iterator[list[dict[str, Any]]]:
    """Each page is a query of its own, so a slow download holds no cursor and no lock."""
    last = 0
    while page := list(reports.filter(pk__gt=last).order_by("pk").values("pk", *fields)[:PAGE]):
        yield page
        last = page[-1]["pk"]


def study_records(
    study: Study, member: Member | None, reports: QuerySet[Report] | None = None
) -> Iterator[Exported]:
    plain = not scheme_of(study).is_acr
    designated = Designated(study.designated.name, study.designated.origin) if study.designated else None
    fields = (
        "identifier",
        "text",
        "language",
        "date",
        "metadata",
        "sentences",
        "sections",
        "patient",
        "revision",
    )
    for page in report_pages(study.reports.all() if reports is None else reports, *fields):
        answers = answers_on(member, [row["pk"] for row in page])
        suggested = suggestions_on(study, member, page)
        for row in page:
            record = Record(
                row["text"],
                row["identifier"],
                row["language"],
                row["date"],
                row["metadata"],
                [Sentence(*span) for span in row["sentences"]],
                [Section(*span) for span in row["sections"]],
                answers[row["pk"]],
                patient_hash=row["patient"],
                plain_codes=plain,
                designated=designated if answers[row["pk"]] else None,
            )
            yield Exported(record, _as_record(suggested[row["pk"]]))


def answers_on(member: Member | None, report_ids: Sequence[int]) -> dict[int, list[Answer]]:
    """Oldest first. A report that was only opened has no answer."""
    rows = Annotation.objects.filter(report_id__in=report_ids).exclude(state=State.DRAFT, version=0)
    hidden = {task: _without_suggestions(member, task, report_ids) for task in Task.values}
    names = [name for name in (*_ANSWER_FIELDS, *_OWN_KEYS) if name != "origin"]
    related = ("annotator__name", "annotator__origin", "sample__name", "sample__blind", "sample__held_out")
    answers = defaultdict(list)
    visible = blinding.visible_annotations(member, rows).order_by("updated_at", "pk")
    for row in visible.values("report_id", "task", "links", "code", *names, *related):
        if row["report_id"] in hidden[row["task"]]:
            # A draft may hold the suggestions that it started from.
            if row["assisted"] and row["state"] != State.SUBMITTED:
                continue
            row["suggested"] = None
        row |= {
            "origin": row["annotator__origin"],
            "blind": row["sample__blind"],
            "held_out": row["sample__held_out"],
        }
        links = row["task"] == Task.LINKS
        answers[row["report_id"]].append(
            Answer(
                row["annotator__name"],
                links=[(a, b) for a, b in row["links"]] if links else None,
                code=None if links else row["code"],
                sample=row["sample__name"] or "",
                extra={key: row[key] for key in (*_OWN_KEYS, "blind", "held_out") if row[key]},
                **{name: row[name] for name in _ANSWER_FIELDS},
            )
        )
    return answers


def _without_suggestions(member: Member | None, task: str, report_ids: Sequence[int]) -> set[int]:
    if member is None:
        return set()
    hidden = Report.objects.filter(blinding.suggestions_hidden(task, "pk"), pk__in=report_ids)
    return set(hidden.values_list("pk", flat=True))


def suggestions_on(
    study: Study, member: Member | None, page: Sequence[dict[str, Any]], *, scorable: bool = False
) -> dict[int, dict[str, Any]]:
    """By report and task, what the models in use have stored. `page` has each report's `pk` and `revision`."""
    revisions = {row["pk"]: row["revision"] for row in page}
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    for version, task in study.versions.filter(in_use=True).values_list("pk", "task"):
        rows = Suggestion.objects.filter(version=version, report_id__in=revisions)
        if member is not None:
            rows = rows.filter(~blinding.suggestions_hidden(task))
        if scorable:
            rows = rows.exclude(basis=Suggestion.Basis.SEEN)
        for pk, revision, data in rows.values_list("report_id", "revision", "data"):
            if data and (task == Task.CODES or revision == revisions[pk]):
                found[pk][task] = data
    return found


def _as_record(by_task: dict[str, Any]) -> dict[str, Any]:
    record = {"links": by_task[Task.LINKS]["links"]} if Task.LINKS in by_task else {}
    if Task.CODES in by_task:
        record |= CodeSuggestion.from_json(by_task[Task.CODES]).to_record()
    return record


def references_on(member: Member | None, task: str, report_ids: Sequence[int]) -> dict[int, Reference]:
    rows = Reference.objects.filter(report_id__in=report_ids, task=task)
    if member is not None:
        rows = rows.filter(~blinding.veiled(member, task))
    return {reference.report_id: reference for reference in rows}


def veiled_count(member: Member) -> int:
    """How many reports have answers that are kept from this member's exports."""
    veiled = Q()
    for task in Task.values:
        veiled |= Q(task=task) & blinding.veiled(member, task)
    others = member.study.annotations.exclude(annotator=member)
    return others.filter(veiled).values("report").distinct().count()
