"""The rows of an older study file, as today's format has them. What is malformed is left for the checks to refuse."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.tables.study_file import Heading, Row
from annotator.migrations import _format_4

Entries = Iterable[Heading | Row]

_RENAMED_IN_2 = {"Annotation": {"links": "value"}, "Reference": {"links": "value"}, "Event": {"verb": "kind"}}


def upgraded(entries: Entries, file_format: int) -> Entries:
    return _from_1_to_2(entries) if file_format == 1 else entries


def _from_1_to_2(entries: Entries) -> Iterator[Heading | Row]:
    heading = Heading("", [])
    for entry in entries:
        if isinstance(entry, Heading):
            renamed = _RENAMED_IN_2.get(entry.table, {})
            heading = Heading(entry.table, [renamed.get(column, column) for column in entry.columns])
            yield heading
        elif heading.table in ("Event", "EarlierAnswer") and len(entry) == len(heading.columns):
            row = dict(zip(heading.columns, entry, strict=True))
            _convert(row)
            yield [row[column] for column in heading.columns]
        else:
            yield entry


def _convert(row: dict[str, Any]) -> None:
    if isinstance(row.get("kind"), str) and isinstance(row.get("detail"), dict):
        row["kind"] = _format_4.KINDS.get(row["kind"], row["kind"])
        row["detail"] = _format_4.event_detail(row["kind"], row["detail"])
    if isinstance(row.get("fields"), dict):
        row["fields"] = _format_4.earlier_fields(row["fields"])
