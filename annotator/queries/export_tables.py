"""A study's export in each format and table, as a stream of bytes."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.formats.record import Answer
from annotator.formats.tables.json_records import json_line, record_json
from annotator.formats.tables.writing import csv_chunks, write_xlsx
from annotator.models import Annotation, Member, Report, State, Study, Task
from annotator.models.annotations import as_links, as_stored
from annotator.queries import blinding, exports
from annotator.queries.answers import independent_answers
from classifier.document import Document, Sentence

FORMATS = ("jsonl", "csv", "xlsx")
TABLES = ("answers", "links", "codes", "pairs", "reports")
WORKBOOK = ("links", "codes", "reports")

Table = Iterator[list[Any]]

_WHO = ["id", "annotator", "origin", "state", "adjudicated", "practice", "sample", "assisted", "seconds"]
_LINK = ["finding", "conclusion", "finding_text", "conclusion_text", "link_suggested"]
_CODE = ["code", "code_as_typed", "other_codes", "code_suggested"]
_COLUMNS = {Task.LINKS.value: _LINK, Task.CODES.value: _CODE}
_BLOCK = 1024 * 1024


def export_chunks(
    study: Study,
    member: Member | None,
    *,
    form: str,
    table: str = "",
    reports: QuerySet[Report] | None = None,
) -> Iterator[bytes]:
    """Without `table`, CSV holds the answers to both tasks, and xlsx has a sheet for each and the reports."""
    reports = study.reports.all() if reports is None else reports
    if form == "jsonl":
        for record, suggestions in exports.study_records(study, member, reports):
            yield json_line(record_json(record, suggestions)).encode()
    elif form == "csv":
        yield from csv_chunks(table_rows(study, member, table or "answers", reports))
    else:
        with tempfile.TemporaryFile() as file:
            names = [table] if table else WORKBOOK
            write_xlsx({name.title(): table_rows(study, member, name, reports) for name in names}, file)
            file.seek(0)
            while block := file.read(_BLOCK):
                yield block


def table_rows(study: Study, member: Member | None, table: str, reports: QuerySet[Report]) -> Table:
    if table == "pairs":
        return _pair_rows(study, member, reports)
    if table == "reports":
        return _report_rows(study, member, reports)
    return _answer_rows(member, reports, Task.values if table == "answers" else [table])


def _answered(reports: QuerySet[Report], tasks: list[str]) -> QuerySet[Report]:
    return reports.filter(Exists(Annotation.objects.filter(report=OuterRef("pk"), task__in=tasks)))


def _document(row: dict[str, Any]) -> Document:
    return Document(row["text"], tuple(Sentence(*span) for span in row["sentences"]))


def _answer_rows(member: Member | None, reports: QuerySet[Report], tasks: list[str]) -> Table:
    """An answer with no links still has a row: "nothing is related" is not "not done"."""
    with_links = Task.LINKS in tasks
    header = [*_WHO, "task"]
    for task in tasks:
        header += _COLUMNS[task]
    header += ["note", "revised"]
    if Task.CODES in tasks:
        header.append("code_independent")
    yield header
    for page in exports.report_pages(
        _answered(reports, tasks), "identifier", *("text", "sentences") * with_links
    ):
        answers = exports.answers_on(member, [row["pk"] for row in page])
        for row in page:
            for answer in answers[row["pk"]]:
                if answer.task in tasks:
                    shared = _who(row["identifier"], answer)
                    for own in (
                        _code_cells(answer) if answer.links is None else _link_cells(answer, _document(row))
                    ):
                        cells = shared | own
                        yield [cells.get(name) for name in header]


def _who(identifier: str, answer: Answer) -> dict[str, Any]:
    flags = int(answer.adjudicated), int("practice" in answer.extra)
    who = [
        identifier,
        answer.annotator,
        answer.origin,
        answer.state,
        *flags,
        answer.sample,
        int(answer.assisted),
    ]
    note = " ".join(filter(None, (answer.extra.get("skip_reason"), answer.note)))
    cells = dict(zip(_WHO, [*who, round(answer.seconds, 1) or None], strict=True))
    now = {"state": answer.state, "links": as_stored(answer.links or ()), "code": answer.code or ""}
    before = answer.extra.get("independent", now)
    return cells | {
        "task": answer.task,
        "note": note,
        "revised": int(before != now),
        "code_independent": before["code"] if before["state"] == State.SUBMITTED else None,
    }


def _link_cells(answer: Answer, document: Document) -> list[dict[str, Any]]:
    shown = answer.extra.get("suggested")
    suggested = as_links(shown.get("links", ())) if shown else None
    rows = [
        [*link, *map(document.sentence, link), None if suggested is None else int(link in suggested)]
        for link in answer.links or ()
    ]
    return [dict(zip(_LINK, row, strict=True)) for row in rows] or [{}]


def _code_cells(answer: Answer) -> list[dict[str, Any]]:
    suggested = answer.extra.get("suggested", {}).get("code")
    return [
        dict(
            zip(
                _CODE,
                [answer.code, answer.code_as_typed, ", ".join(answer.other_codes), suggested],
                strict=True,
            )
        )
    ]


def _pair_rows(study: Study, member: Member | None, reports: QuerySet[Report]) -> Table:
    """The answers that agreement is computed on: 1 linked, 0 not linked, empty where someone did not read."""
    reports = blinding.unveiled_reports(member, Task.LINKS, _answered(reports, [Task.LINKS]))
    counted = study.annotations.filter(task=Task.LINKS, adjudicated=False, practice=False)
    counted = counted.exclude(state=State.DRAFT, independent__isnull=True).filter(
        report__in=reports.values("pk")
    )
    readers = list(study.members.filter(pk__in=counted.values("annotator")).order_by("name"))
    before, after = (
        ["id", "finding", "conclusion"],
        ["study_reference", "model", "finding_text", "conclusion_text"],
    )
    yield [
        *before,
        *(f"{r.name} (annotator)" if r.name in before + after else r.name for r in readers),
        *after,
    ]
    for page in exports.report_pages(reports, "identifier", "text", "sentences", "revision"):
        ids = [row["pk"] for row in page]
        links: dict[int, dict[int, Any]] = defaultdict(dict)
        for answer in independent_answers(study, Task.LINKS, member, Report.objects.filter(pk__in=ids)):
            links[answer.report_id][answer.annotator_id] = as_links(answer.value)
        references = exports.references_on(member, Task.LINKS, ids)
        suggested = exports.suggestions_on(study, member, page, scorable=True)
        for row in page:
            if (pk := row["pk"]) not in links:
                continue
            model = suggested[pk].get(Task.LINKS)
            columns = [links[pk].get(reader.pk) for reader in readers]
            columns += [
                references[pk].link_set if pk in references else None,
                model and as_links(model["links"]),
            ]
            document = _document(row)
            for pair in document.pairs:
                marks = (None if linked is None else int(pair in linked) for linked in columns)
                yield [row["identifier"], *pair, *marks, *map(document.sentence, pair)]


def _report_rows(study: Study, member: Member | None, reports: QuerySet[Report]) -> Table:
    keys = {
        key: None
        for page in exports.report_pages(reports, "metadata")
        for row in page
        for key in row["metadata"]
    }
    own = ["id", "date", "language", "reference_code", "reference_source", "model_code", "model_confidence"]
    yield [*own, *(f"{key} (metadata)" if key in (*own, "text") else key for key in keys), "text"]
    for page in exports.report_pages(
        reports, "identifier", "date", "language", "metadata", "text", "revision"
    ):
        references = exports.references_on(member, Task.CODES, [row["pk"] for row in page])
        suggested = exports.suggestions_on(study, member, page)
        for row in page:
            reference, model = references.get(row["pk"]), suggested[row["pk"]].get(Task.CODES, {})
            metadata = (row["metadata"].get(key) for key in keys)
            yield [
                *(row["identifier"], row["date"], row["language"]),
                *((reference.code, reference.source) if reference else (None, None)),
                *(model.get("code"), model.get("confidence")),
                *(json.dumps(v, ensure_ascii=False) if isinstance(v, dict | list) else v for v in metadata),
                row["text"],
            ]
