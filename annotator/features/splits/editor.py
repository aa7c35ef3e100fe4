"""An unsaved split: the steps that change it, and what the mending page shows of it.

The page keeps it in a hidden field, and the server applies each step to it. So readers see nothing until the lead
saves, and the browser never computes an offset.
"""

import json
from itertools import pairwise
from typing import Any, NamedTuple

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotator.features.splits import queries, words
from annotator.models import Member, OldSplit, Report, Study
from annotator.queries.splits import split_for, stored_split
from classifier.document import CONCLUSION
from classifier.errors import InputError
from classifier.text import mending
from classifier.text.mending import Piece

UNDO_STEPS = 15
REVISIONS_OFFERED = 3

Steps = list[list[Piece]]
"""The unsaved split after each step so far, the latest last."""


def stored_pieces(report: Report, split: Report | OldSplit) -> list[Piece]:
    sentences, sections = stored_split(split.sentences, split.sections)
    return mending.pieces_of(report.text, sentences, sections, report.language)


def read_steps(report: Report, posted: str) -> Steps:
    try:
        steps = [
            [Piece(int(start), int(end), str(kind)) for start, end, kind in step]
            for step in json.loads(posted)
        ]
        mending.check_pieces(report.text, steps[-1])
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(
            _("These sentences do not fit the report's text. Reload the page and mend it again.")
        ) from None
    return steps


class Step(NamedTuple):
    name: str
    at: int
    """An offset, or the number of the revision to go back to."""
    kind: str


def take_step(study: Study, report: Report, steps: Steps, step: Step) -> Steps:
    if step.name == "undo":
        steps = steps[:-1] if len(steps) > 1 else steps
    else:
        pieces = _after(study, report, steps[-1], step)
        steps = steps if pieces == steps[-1] else [*steps, pieces]
    mending.check_pieces(report.text, steps[-1])
    return steps


def _after(study: Study, report: Report, pieces: list[Piece], step: Step) -> list[Piece]:
    match step.name:
        case "cut":
            return mending.cut(report.text, pieces, step.at, report.language)
        case "merge":
            return mending.merge(pieces, step.at)
        case "kind" | "section":
            return mending.set_kind(pieces, step.at, step.kind, whole_section=step.name == "section")
        case "automatic":
            split = split_for(study, report.text, report.language)
            return mending.pieces_of(report.text, split.sentences, split.sections, report.language)
        case "revision":
            return stored_pieces(report, get_object_or_404(report.splits_of_this_text, revision=step.at))
    return pieces


class Row(NamedTuple):
    piece: Piece
    marker: str
    """What stands between it and the piece above, such as a list's number."""
    text: str
    words: list[tuple[int, str]]
    """While the lead chooses where to cut it, its words, each with its offset."""
    may_cut: bool
    is_first: bool
    is_new: bool


def _rows(text: str, pieces: list[Piece], saved: set[Piece], cutting: int | None) -> dict[Piece, Row]:
    rows, end_above = {}, 0
    for piece in pieces:
        points = mending.cut_points(text, piece)
        stretches = pairwise([piece.start, *points, piece.end]) if piece.start == cutting else ()
        rows[piece] = Row(
            piece=piece,
            marker=text[end_above : piece.start].strip(),
            text=text[piece.start : piece.end],
            words=[(start, text[start:end]) for start, end in stretches],
            may_cut=bool(points),
            is_first=piece == pieces[0],
            is_new=piece not in saved,
        )
        end_above = piece.end
    return rows


def editor_context(
    member: Member, report: Report, steps: Steps, revision: int, cutting: int | None = None
) -> dict[str, Any]:
    """`cutting` is the start of the piece in which the lead is choosing where to cut."""
    text, pieces, saved = report.text, steps[-1], stored_pieces(report, report)
    rows = _rows(text, pieces, set(saved), cutting)
    groups = [
        {
            "kind": group[-1].kind,
            "label": words.KIND_LABELS[group[-1].kind],
            "start": group[0].start,
            "rows": [rows[piece] for piece in group],
        }
        for group in mending.groups_of(pieces)
    ]
    sentences, _sections = mending.split_of(text, pieces)
    conclusions = sum(sentence.section == CONCLUSION for sentence in sentences)
    findings = len(sentences) - conclusions
    move = mending.Move(text, report.document.sentences, sentences)
    return {
        "report": report,
        "revision": revision,
        "steps": json.dumps(steps[-UNDO_STEPS:], separators=(",", ":")),
        "may_undo": len(steps) > 1,
        "changed": pieces != saved,
        "groups": groups,
        "findings": findings,
        "conclusions": conclusions,
        "sizes": words.sizes(findings, conclusions),
        "affected": queries.worked_on([report]).count() if move.pairs_changed else 0,
        "loss": queries.loss_by(move, report, sentences, member),
        "earlier": queries.earlier_revisions(report)[:REVISIONS_OFFERED],
        "flags": words.shown_flags(queries.open_flags(report)),
        "kinds": words.KIND_CHOICES,
    }
