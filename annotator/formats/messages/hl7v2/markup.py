"""RTF, HTML and XML that are spread over the values of several observations."""

import re
from itertools import pairwise

from annotator.formats.documents import markup_of, without_markup
from annotator.formats.documents.extracted import Extracted

_TAG = re.compile(r"<(/?)(br|p|div|span|b|i|u|strong|em|font|table|ul|ol|h[1-6])(?: [^<>]{0,200})?/?>", re.I)
_END_OF_DOCUMENT = re.compile(r"(?:\}|</html>)\s*$", re.I)
_END_OF_LINE = re.compile(r"\\(?:par|line)$")
_OPEN_WORD = re.compile(r"\\[a-z']*$|<[^>\s]*$")
_SHORTEST_CHUNK = 200


def joined_markup(lines: list[str]) -> str:
    """Markup is sent a line at a time, or cut at a fixed length, in the middle of a word if need be."""
    is_cut = _are_cut_to_length(lines[:-1])
    pieces = lines[:1]
    for before, line in pairwise(lines):
        ends_line = _END_OF_LINE.search(before[-5:]) and line[:1].isalnum() and line[0] != "d"
        splits_word = _OPEN_WORD.search(before[-20:]) and line[:1].islower()
        pieces.append(line if (is_cut or splits_word) and not ends_line else f"\n{line}")
    return "".join(pieces)


def _are_cut_to_length(lines: list[str]) -> bool:
    shortest, longest = min(map(len, lines), default=0), max(map(len, lines), default=0)
    if shortest == longest and len(lines) > 2:
        return True
    # Escapes make pieces that were cut at one length a little uneven.
    return shortest >= _SHORTEST_CHUNK and shortest >= 0.75 * longest


def text_of_markup(lines: list[str]) -> Extracted | None:
    """None if the lines are plain text."""
    if not any(markup_of(line) for line in lines if line.lstrip()[:1] in ("{", "<")):
        return _text_of_fragment("\n".join(lines))
    plain: list[str] = []
    documents: list[list[str]] = []
    for line in lines:
        is_closed = not documents or _END_OF_DOCUMENT.search(documents[-1][-1][-20:])
        if is_closed and markup_of(line):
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


def _text_of_fragment(text: str) -> Extracted | None:
    """HTML without its frame. A tag that opens alone may be a comparison, as in "a<b>c"."""
    tags = [(closes, name.lower()) for closes, name in _TAG.findall(text)] if "<" in text else []
    if not any(closes or name == "br" for closes, name in tags):
        return None
    has_own_breaks = any(name in ("br", "p", "div") for _, name in tags)
    return without_markup("<html>" + (text if has_own_breaks else text.replace("\n", "<br>")))
