"""An unsaved split: the steps that change it, and what the mending page shows of it.

The page keeps it in a hidden field, and the server applies each step to it. So readers see nothing until the lead
saves, and the browser never computes an offset.
"""

from itertools import pairwise
from typing import Any, NamedTuple

from django.shortcuts import get_object_or_404

from annotator.features.splits import queries, words
from annotator.features.splits.draft import Steps, written_steps
from annotator.models import Member, OldSplit, Report, Study
from annotator.queries.splits import split_for, stored_split
from classifier.document import CONCLUSION
from classifier.text import mending
from classifier.text.mending import Piece

REVISIONS_OFFERED = 3
ROWS = 200
"""On a page. Each has a list of all kinds of section, and a browser cannot lay out thousands of those."""


def stored_pieces(report: Report, split: Report | OldSplit) -> list[Piece]:
    sentences, sections = stored_split(split.sentences, split.sections)
    return mending.pieces_of(report.text, sentences, sections, report.language)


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


def _row(text: str, pieces: list[Piece], index: int, saved: set[Piece], cutting: int | None) -> Row:
    piece, end_above = pieces[index], pieces[index - 1].end if index else 0
    points = mending.cut_points(text, piece)
    stretches = pairwise([piece.start, *points, piece.end]) if piece.start == cutting else ()
    return Row(
        piece=piece,
        marker=text[end_above : piece.start].strip(),
        text=text[piece.start : piece.end],
        words=[(start, text[start:end]) for start, end in stretches],
        may_cut=bool(points),
        is_first=index == 0,
        is_new=piece not in saved,
    )


def _groups(pieces: list[Piece], rows: dict[Piece, Row]) -> list[dict[str, Any]]:
    """The sections that have any of those rows."""
    groups = []
    for group in mending.groups_of(pieces):
        if shown := [rows[piece] for piece in group if piece in rows]:
            kind = group[-1].kind
            groups.append(
                {"kind": kind, "label": words.KIND_LABELS[kind], "start": group[0].start, "rows": shown}
            )
    return groups


class Page(NamedTuple):
    number: int
    opening: str


def _pages(text: str, pieces: list[Piece]) -> list[Page]:
    return [Page(number, text[start:end]) for number, (start, end, _kind) in enumerate(pieces[::ROWS], 1)]


def editor_context(
    member: Member, report: Report, steps: Steps, revision: int, page: int = 1, cutting: int | None = None
) -> dict[str, Any]:
    """`cutting` is the start of the piece in which the lead is choosing where to cut."""
    text, pieces, saved = report.text, steps[-1], stored_pieces(report, report)
    pages, unchanged = _pages(text, pieces), set(saved)
    page = max(1, min(page, len(pages)))
    shown = range(len(pieces))[(page - 1) * ROWS : page * ROWS]
    rows = {pieces[index]: _row(text, pieces, index, unchanged, cutting) for index in shown}
    sentences, _sections = mending.split_of(text, pieces)
    conclusions = sum(sentence.section == CONCLUSION for sentence in sentences)
    findings = len(sentences) - conclusions
    move = mending.Move(text, report.document.sentences, sentences)
    return {
        "report": report,
        "revision": revision,
        "steps": written_steps(steps),
        "may_undo": len(steps) > 1,
        "changed": pieces != saved,
        "groups": _groups(pieces, rows),
        "pages": pages,
        "page": page,
        "findings": findings,
        "conclusions": conclusions,
        "sizes": words.sizes(findings, conclusions),
        "affected": queries.worked_on([report]).count() if move.pairs_changed else 0,
        "loss": queries.loss_by(move, report, sentences, member),
        "earlier": queries.earlier_revisions(report)[:REVISIONS_OFFERED],
        "flags": words.shown_flags(queries.open_flags(report)),
        "kinds": words.KIND_CHOICES,
    }
