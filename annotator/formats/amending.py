"""Versions that hold only a part of their report: an addendum, or the observations that were corrected."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.record import Part, Record, Version
from annotator.formats.sections import opening_kind
from classifier.document import CONCLUSION, FINDINGS, Section
from classifier.text import split_report
from classifier.text.headers import ADDENDUM

# An addendum that has this share of the report's words comes with the report.
_REPEATED_WORDS = 0.8


class _Piece(NamedTuple):
    key: str
    """Empty for what lies between parts."""
    text: str


def _sections(text: str) -> Sequence[Section]:
    return split_report(text[: limits.REPORT_CHARACTERS]).sections


def _kinds(text: str) -> set[str]:
    return {section.kind for section in _sections(text)}


def _headed_kinds(text: str) -> set[str]:
    return {section.kind for section in _sections(text) if section.body > section.start}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def as_addendum(text: str) -> str:
    return text if opening_kind(text) == ADDENDUM else f"ADDENDUM: {text}"


def _is_addendum(record: Record) -> bool:
    return (
        bool(record.version and record.version.status == "addendum") or opening_kind(record.text) == ADDENDUM
    )


def may_be_partial(record: Record) -> bool:
    """Whether a version may need an earlier one to make sense."""
    version = record.version or Version()
    if version.status == "withdrawn" or not record.text.strip() or _is_addendum(record):
        return True
    resends_parts = version.status == "corrected" and bool(version.parts)
    return resends_parts and not {FINDINGS, CONCLUSION} <= _headed_kinds(record.text)


def only_adds(earlier: Record, later: Record) -> bool:
    """An addendum may come alone or with the report that it adds to."""
    if not _is_addendum(later):
        return False
    kinds = _headed_kinds(later.text)
    if ADDENDUM in kinds and opening_kind(later.text) != ADDENDUM:
        return False
    if kinds == {ADDENDUM}:
        return True
    after_a_draft = earlier.version is not None and earlier.version.status == "preliminary"
    if after_a_draft and {FINDINGS, CONCLUSION} <= kinds:
        return False
    before = set(_words(earlier.text))
    return len(before & set(_words(later.text))) < _REPEATED_WORDS * len(before)


def with_addendum(text: str, addendum: str) -> str:
    """Adding the same one again changes nothing."""
    addendum = as_addendum(addendum)
    is_there = f" {' '.join(addendum.split())} " in f" {' '.join(text.split())} "
    return text if is_there else f"{text}\n\n{addendum}"


def deletes_only_some(earlier: Record, later: Record) -> bool:
    """Whether findings or a conclusion are left when the parts that a later message deletes are taken out."""
    if not (earlier.version and later.version):
        return False
    deleted = {part.key for part in later.version.parts}
    if not deleted or not deleted <= {part.key for part in earlier.version.parts}:
        return False
    sentences = split_report(earlier.text[: limits.REPORT_CHARACTERS]).sentences
    left = [part for part in earlier.version.parts if part.key not in deleted]
    return any(part.start <= sentence.start < part.end for part in left for sentence in sentences)


def corrected_in_part(earlier: Record, later: Record) -> tuple[str, tuple[Part, ...]] | None:
    """The text and its parts after a correction that resends only what changed. None for a whole report."""
    if later.version is None or not later.version.parts:
        return None
    old_parts = earlier.version.parts if earlier.version else ()
    new_parts = later.version.parts
    deletes_a_part = any(part.start >= part.end for part in new_parts)
    if later.version.status != "corrected" and not deletes_a_part:
        return None
    missing_kinds = _kinds(earlier.text) - _kinds(later.text)
    lacks_a_section = bool(missing_kinds & {FINDINGS, CONCLUSION}) or not later.text.strip()
    resent = {part.key for part in old_parts} & {part.key for part in new_parts}
    resends_some = 0 < len(resent) < len(old_parts)
    resends_under_half = len(resent) < len(old_parts) / 2
    if resends_some and (lacks_a_section or resends_under_half):
        return _joined(_replaced(_pieces(earlier.text, old_parts), _pieces(later.text, new_parts)))
    if lacks_a_section:
        sections = _section_pieces(later.text)
        starts_with_header = bool(sections[0].key)
        if starts_with_header:
            text, _ = _joined(_replaced(_section_pieces(earlier.text), sections))
            return text, ()
    return None


def _pieces(text: str, parts: Sequence[Part]) -> list[_Piece]:
    pieces, place = [], 0
    for key, start, end in sorted(parts, key=lambda part: (part.start, part.end)):
        if start > place:
            pieces.append(_Piece("", text[place:start]))
        pieces.append(_Piece(key, text[start:end]))
        place = max(place, end)
    return [*pieces, _Piece("", text[place:])]


def _section_pieces(text: str) -> list[_Piece]:
    """Where a sender names no parts, the first section of each kind stands for one."""
    parts: dict[str, Part] = {}
    for start, body, end, kind in _sections(text):
        if body > start:
            parts.setdefault(kind, Part(kind, start, start + len(text[start:end].rstrip())))
    return _pieces(text, list(parts.values()))


def _replaced(old: Sequence[_Piece], new: Sequence[_Piece]) -> list[_Piece]:
    """A part that the earlier version lacks follows the one that it follows in the later, or else comes last."""
    known = {piece.key for piece in old}
    texts: dict[str, str] = {}
    additions: dict[str, list[_Piece]] = {}
    before = ""
    for piece in new:
        if piece.key and piece.key in known:
            texts[piece.key], before = piece.text, piece.key
        elif piece.text.strip():
            additions.setdefault(before, []).append(piece)
    pieces = []
    for piece in old:
        if piece.key in texts:
            pieces.append(_Piece(piece.key, _in_place_of(piece.text, texts[piece.key])))
            pieces += additions.get(piece.key, ())
        else:
            pieces.append(piece)
    return pieces + additions.get("", [])


def _header(text: str) -> str:
    """The section header that the text starts with, and the space after it."""
    sections = _sections(text[:200])
    if not sections or sections[0].body == sections[0].start:
        return ""
    return text.removesuffix(text[sections[0].body :].lstrip())


def _in_place_of(old: str, new: str) -> str:
    """Only a section's first part has its header, whichever part a correction begins with."""
    old_header, new_header = _header(old), _header(new)
    if old_header and new_header:
        return new
    return old_header + new.removeprefix(new_header)


def _joined(pieces: Sequence[_Piece]) -> tuple[str, tuple[Part, ...]]:
    """A part starts a line, and one that is now empty leaves none behind."""
    text, spans, is_emptied = "", [], False
    for key, piece in pieces:
        if not key:
            text += piece.removeprefix("\n") if is_emptied else piece
            continue
        if piece and text and not text.endswith("\n"):
            text += "\n"
        spans.append((key, len(text), len(text) + len(piece)))
        text += piece
        is_emptied = not piece or piece.endswith("\n")
    text = text.rstrip("\n")
    return text, tuple(Part(key, min(start, len(text)), min(end, len(text))) for key, start, end in spans)
