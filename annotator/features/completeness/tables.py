"""The worklist as a table to download."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.models.completeness import CompletenessNote

HEADER = ["report", "kind", "state", "message"]


def notes_table(notes: Iterable[CompletenessNote]) -> Iterator[list[Any]]:
    yield HEADER
    for note in notes:
        yield [note.report.label, note.kind, str(note.state), note.message]
