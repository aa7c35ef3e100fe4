"""RTF, HTML and XML that are spread over the values of several observations."""

import re
from itertools import pairwise

from annotator.formats.documents import markup_of, without_markup
from annotator.formats.documents.extracted import Extracted

_START_OF_DOCUMENT = re.compile(r"\s*(?:\{\\rtf|<html|<!doctype html)", re.I)
_END_OF_DOCUMENT = re.compile(r"(?:\}|</html>)\s*$", re.I)
_END_OF_LINE = re.compile(r"\\(?:par|line)$")
_OPEN_WORD = re.compile(r"\\[a-z']*$|<[^>\s]*$")
_SHORTEST_CHUNK = 200


def joined_markup(lines: list[str]) -> str:
    """Markup is sent a line at a time, or cut at a fixed length, in the middle of a word if need be."""
    is_cut = _are_cut_to_length(lines[:-1])
    pieces = lines[:1]
    for before, line in pairwise(lines):
        # A "d" after "\par" is the end of "\pard".
        ends_line = _END_OF_LINE.search(before[-5:]) and line[:1].isalnum() and line[0] != "d"
        splits_word = _OPEN_WORD.search(before[-20:]) and line[:1].islower()
        runs_on = (is_cut or splits_word) and not ends_line
        pieces.append(line if runs_on else f"\n{line}")
    return "".join(pieces)


def _are_cut_to_length(lines: list[str]) -> bool:
    shortest, longest = min(map(len, lines), default=0), max(map(len, lines), default=0)
    if shortest == longest and len(lines) > 2:
        return True
    # Escapes make pieces that were cut at one length a little uneven.
    return shortest >= _SHORTEST_CHUNK and shortest >= 0.75 * longest


def text_of_markup(lines: list[str]) -> Extracted | None:
    """None if the lines are plain text."""
    if not any(map(_START_OF_DOCUMENT.match, lines)):
        text = "\n".join(lines)
        return without_markup(text) if markup_of(text) else None
    plain: list[str] = []
    documents: list[list[str]] = []
    for line in lines:
        is_closed = not documents or _END_OF_DOCUMENT.search(documents[-1][-1][-20:])
        if is_closed and _START_OF_DOCUMENT.match(line):
            documents.append([line])
        elif not documents:
            plain.append(line)
        elif line:
            documents[-1].append(line)
    warnings: list[str] = []
    for document in documents:
        whole, after = _parted(document)
        text, more = without_markup(joined_markup(whole).strip())
        plain += [text.strip(), *after]
        warnings += more
    return Extracted("\n".join(plain).strip(), warnings)


def _parted(lines: list[str]) -> tuple[list[str], list[str]]:
    """A document's lines, and the plain ones that follow its end."""
    ends = [place for place, line in enumerate(lines, 1) if _END_OF_DOCUMENT.search(line[-20:])]
    end = ends[-1] if ends else len(lines)
    return lines[:end], lines[end:]
