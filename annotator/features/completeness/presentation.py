"""Completeness notes in the reader's language."""

from typing import Any

from django.utils.translation import gettext as _

from annotator.models.completeness import CompletenessNote
from classifier.checks.completeness import Note
from classifier.checks.kinds import KINDS
from classifier.checks.messages import translated


def kind_title(kind: str) -> str:
    return _(KINDS[kind])


def worded(note: Note | CompletenessNote) -> dict[str, Any]:
    return {"note": note, "title": kind_title(note.kind), "message": translated(note.message)}


def worklist_row(note: CompletenessNote) -> dict[str, Any]:
    document = note.report.document
    places = ((_("Finding"), note.finding), (_("Conclusion"), note.conclusion))
    quotes = [(name, document.sentence(index)) for name, index in places if index is not None]
    return {**worded(note), "quotes": quotes}
