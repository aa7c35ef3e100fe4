"""Versions that hold only a part of their report: an addendum, or the observations that were corrected."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.columns import opening_kind
from annotator.formats.record import Part, Record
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


def _headed_kinds(text: str) -> set[str]:
    return {section.kind for section in _sections(text) if section.body > section.start}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def as_addendum(text: str) -> str:
    return text if opening_kind(text) == ADDENDUM else f"ADDENDUM: {text}"


def only_adds(earlier: Record, later: Record) -> bool:
    """An addendum may come alone or with the report that it adds to."""
    headed = opening_kind(later.text) == ADDENDUM
    if not headed and not (later.version and later.version.status == "addendum"):
        return False
    kinds = _headed_kinds(later.text)
    after_a_report = ADDENDUM in kinds and not headed
    after_a_draft = earlier.version is not None and earlier.version.status == "preliminary"
    if after_a_report or (after_a_draft and {FINDINGS, CONCLUSION} <= kinds):
        return False
    before = set(_words(earlier.text))
    return len(before & set(_words(later.text))) < _REPEATED_WORDS * len(before)


def with_addendum(text: str, addendum: str) -> str:
    """Adding the same one again changes nothing."""
    addendum = as_addendum(addendum)
    return (
        text
        if f" {' '.join(_words(addendum))} " in f" {' '.join(_words(text))} "
        else f"{text}\n\n{addendum}"
    )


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
    old_parts, new_parts = earlier.version.parts if earlier.version else (), later.version.parts
    if later.version.status != "corrected" and all(part.start < part.end for part in new_parts):
        return None
    old_kinds, new_kinds = ({section.kind for section in _sections(r.text)} for r in (earlier, later))
    lacks_a_section = bool((old_kinds - new_kinds) & {FINDINGS, CONCLUSION}) or not later.text.strip()
    shared = {part.key for part in old_parts} & {part.key for part in new_parts}
    if 0 < len(shared) < len(old_parts) and (lacks_a_section or 2 * len(shared) < len(old_parts)):
        return _joined(_replaced(_pieces(earlier.text, old_parts), _pieces(later.text, new_parts)))
    if lacks_a_section and (new := _section_pieces(later.text)) and new[0].key:
        text, _ = _joined(_replaced(_section_pieces(earlier.text), new))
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
            additions.setdefault(before, []).extend([_Piece("", "\n"), piece])
    pieces = []
    for piece in old:
        if piece.key in texts:
            pieces += [
                _Piece(piece.key, _in_place_of(piece.text, texts[piece.key])),
                *additions.get(piece.key, ()),
            ]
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
    text, parts = "", []
    for key, piece in pieces:
        if key:
            parts.append(Part(key, len(text), len(text) + len(piece)))
        # A part that is now empty leaves no line behind.
        if key or piece.strip() or not text.endswith("\n"):
            text += piece
    return text, tuple(parts)
