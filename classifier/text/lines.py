"""Which line breaks end a sentence, and which only wrap it."""

import re
from collections.abc import Iterator

from classifier.text.folding import words
from classifier.text.headers import is_organ_label
from classifier.text.languages import openers, phrases

Span = tuple[int, int]

BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
BULLETS = "•◦▪▫■□●○‣⁃∙►▸▶➢➤✓\uf0b7\uf0a7"
LINE = re.compile(rf"[^\s\ufeff\u200b][^{BREAKS}]*")
LINE_BREAK = re.compile(rf"\r\n|[{BREAKS}]")
MARKER = re.compile(
    rf"""
      [{BULLETS}·]+ | [-–—*]{{1,3}}(?!\S) | (?:[+>]|[-=]>)(?=\s+[^\W\d]) | [-–—*](?=[^\W\d])
    | o(?=\t|\ \ |\ [A-Z][a-z])
    | \#?\d{{1,2}} (?: \.?\)-? | \.-(?!\d) | \.(?=\s|$|[^\W\d]{{2}})
                  | [:/](?=\ [A-Z]) | \ ?[-–](?=\ ?[A-Z][a-z\ ]|\ [A-Z]) )
    | [(\[]\d{{1,2}}[)\]] | \#\d{{1,2}}(?=\s)
    | \(?(?:[a-hA-H]|[ivx]{{1,4}}|[IVX]{{1,4}})\)(?=\s)
    | (?:[a-h]|[ivx]{{2,4}}|[IVX]{{2,4}})\.(?=\s+[A-Z])
    """,
    re.VERBOSE,
)
LABEL_START = re.compile(r"[^\W\d_][\w /&,()'’-]{1,45}:(?!\d)")
FINISHED = re.compile(r"[.!?…][)\]\"'”’»]?-?$")

_STOP = re.compile(r"[.!?](?!\w)")
_CAPITAL_MARKER = re.compile(r"[A-I]\.(?=\s+[A-Z])")
# No system wraps its lines outside these widths.
_NARROWEST, _WIDEST = 36, 135


def line_spans(text: str, start: int, end: int) -> list[Span]:
    """The lines that are not blank, without the white space round them."""
    return [(line.start(), line.start() + len(line[0].rstrip())) for line in LINE.finditer(text, start, end)]


def has_blank_line(text: str, start: int, end: int) -> bool:
    return end - start > 1 and len(LINE_BREAK.findall(text, start, end)) > 1


def is_finished(line: str) -> bool:
    return FINISHED.search(line[-3:]) is not None


def is_cut_short(line: str, language: str) -> bool:
    """Whether a line ends where no sentence can: on a comma, an article, a preposition."""
    if line.endswith((",", "(", "/", "&", "×", "=")):
        return True
    last = line[-20:].rpartition(" ")[2]
    if not last.isalpha() or (len(last) == 1 and last.isupper() and not line.isupper()):
        return False
    return "".join(words(last)) in phrases(language, "stop_words") or last == "x"


def list_marker(text: str, start: int, end: int, language: str) -> re.Match[str] | None:
    """The bullet or number that opens a list item at `start`."""
    if marker := MARKER.match(text, start, end):
        return marker
    # In German, "A. Carotis" is an artery.
    return (
        None if "a" in phrases(language, "sentences.seldom_end") else _CAPITAL_MARKER.match(text, start, end)
    )


def item_number(marker: re.Match[str] | None) -> int | None:
    digits = marker[0].strip("#([)].-–:/ ") if marker else ""
    return int(digits) if digits.isdecimal() else None


def is_subheading(line: str, language: str) -> bool:
    return line.isupper() and line[-1].isalnum() and is_organ_label(" ".join(words(line)), language)


def _indent(text: str, start: int) -> int:
    margin = text[max(0, start - 20) : start].replace("\t", "    ")
    return len(margin) - len(margin.rstrip(" "))


def _wraps(line: str, following: str, full: bool, stop_ahead: bool, language: str) -> bool:
    """Whether the sentence of an unfinished line goes on in the next, which is not a list item."""
    if line.endswith(":") or is_cut_short(line, language):
        return not (line.endswith(":") and LABEL_START.match(following))
    first = following.split(maxsplit=1)[0]
    if following[0].islower() or following[0] in "(,;.)":
        return full or stop_ahead or not (line[0].islower() or LABEL_START.match(following))
    if LABEL_START.match(following):
        return False
    if len(line) < _NARROWEST and is_subheading(line, language):
        return True
    if first.istitle() and "".join(words(first)) in openers(language):
        return False
    in_prose = len(line) >= _NARROWEST and _STOP.search(line) is not None and first[:2].isupper()
    return stop_ahead and (full or (in_prose and not line.isupper()))


def blocks(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """Runs of lines that no sentence leaves. Stops inside a run are left for the sentence rules to judge."""
    spans = line_spans(text, start, end)
    if len(spans) < 2:
        yield from spans
        return
    lines = [text[first:last] for first, last in spans]
    widths = [len(line) for line in lines]
    widths[0] += len(LINE_BREAK.split(text[max(0, spans[0][0] - 40) : spans[0][0]])[-1])  # the header's share
    width = max(widths)
    blank_before = [False] + [
        has_blank_line(text, spans[i - 1][1], spans[i][0]) for i in range(1, len(spans))
    ]
    markers = [list_marker(text, first, last, language) for first, last in spans]
    stop_ahead = [False] * (len(spans) + 1)
    for i in reversed(range(len(spans))):
        runs_on = i + 1 < len(spans) and not blank_before[i + 1] and not markers[i + 1]
        stop_ahead[i] = _STOP.search(lines[i]) is not None or (runs_on and stop_ahead[i + 1])

    opened = spans[0][0]
    number = 0
    for i in range(1, len(spans)):
        line, following, marker = lines[i - 1], lines[i], markers[i]
        number = item_number(markers[i - 1]) or number
        if opened == spans[i - 1][0]:
            in_item = markers[i - 1] is not None and _indent(text, opened) < _indent(text, spans[i][0])
        room = width - widths[i - 1] - len(following[:30].split()[0])
        full = _NARROWEST <= width <= _WIDEST and room <= 0.15 * width
        if blank_before[i]:
            # Some exports put a blank line after every wrapped line.
            joined = (
                not marker and not is_finished(line) and len(line) >= _NARROWEST and following[0].islower()
            )
        elif marker:
            # "measuring\n14. It was": a number that carries on no list is the end of the sentence.
            unfinished = line[-1] == ":" or (full and line[-1].isalpha())
            joined = unfinished and item_number(marker) not in (None, 1, number, number + 1)
        else:
            hangs = in_item and _indent(text, spans[i][0]) > 0 and not LABEL_START.match(following)
            joined = is_finished(line) or hangs or _wraps(line, following, full, stop_ahead[i], language)
        if not joined:
            yield opened, spans[i - 1][1]
            opened = spans[i][0]
    yield opened, spans[-1][1]
