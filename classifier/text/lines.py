"""Which line breaks end a sentence, and which only wrap it."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from classifier.text.folding import words
from classifier.text.headers import is_organ_label, is_title
from classifier.text.phrases import openers, phrases

Span = tuple[int, int]

BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
BULLETS = "•◦▪▫■□●○‣⁃∙►▸▶➢➤✓\uf0b7\uf0a7"
LINE = re.compile(rf"[^\s\ufeff\u200b][^{BREAKS}]*")
LINE_BREAK = re.compile(rf"\r\n|[{BREAKS}]")
MARKER = re.compile(
    rf"""
      [{BULLETS}·]+ | [-–—*]{{1,3}}(?!\S) | (?:[+>]|[-=]>)(?=\s+[^\W\d]) | [-–—*](?=[^\W\d])
    | o(?=\t|\ \ |\ [A-ZÀ-Þ][a-zà-ÿ])
    | \#?\d{{1,2}} (?: \.?\)-? | \.-(?!\d) | \.(?=\s|$|[^\W\d]{{2}})
                  | [:/](?=\ [A-ZÀ-Þ]) | \ ?[-–](?=\ ?[A-ZÀ-Þ][a-zà-ÿ\ ]|\ [A-ZÀ-Þ]) )
    | [(\[]\d{{1,2}}[)\]] | \#\d{{1,2}}(?=\s)
    | \(?(?:[a-hA-H]|[ivx]{{1,4}}|[IVX]{{1,4}})\)(?=\s)
    | (?:[a-h]|[ivx]{{2,4}}|[IVX]{{2,4}})\.(?=\s+[A-ZÀ-Þ])
    """,
    re.VERBOSE,
)
LABEL_START = re.compile(r"[^\W\d_][\w /&,()'’-]{1,45}:(?!\d)")
FINISHED = re.compile(r"[.!?…][)\]\"'”’»]?-?$")

_STOP = re.compile(r"[.!?](?!\w)")
_CAPITAL_MARKER = re.compile(r"[A-I]\.(?=\s+[A-Z])")
_RANGE = re.compile(r"\b(?:[CTLSD]|Th|[HBLS]WK ?)?\d+\n[-–] ?(?:(?:[CTLSD]|Th|[HBLS]WK ?)\d|\d)")
_PAGE_FURNITURE = re.compile(
    r"""
      \W*(?i:page|pagina|página|pag\.|pág\.|seite)\ ?\d+(?:\ ?(?i:of|di|de|von|sur|/)\ ?\d+)?\W*
    | \*{3,}\ ?(?i:final|preliminary|draft|end)\ ?\*{3,}
    """,
    re.VERBOSE,
)
_PLACE_AND_DATE = re.compile(
    r"[A-ZÀ-Þ][\w' -]{2,25}, (?:(?:den|am|le|l[iì]|il|a) )?\d\d?[./-]\d\d?[./-]\d{2,4}"
)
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


def _awaits_noun(line: str, language: str) -> bool:
    """Whether a line ends on an adjective that needs its noun: "There is a large", "Geringe degenerative"."""
    last = line.rpartition(" ")[2]
    if not last.isalpha():
        return False
    parts = words(line[-60:])
    if (
        last.islower()
        and len(last) > 5
        and parts[-1].endswith(tuple(phrases(language, "sentences.attributive")))
    ):
        return True
    rest = list(dropwhile(phrases(language, "sentences.modifiers").__contains__, reversed(parts)))
    before = phrases(language, "sentences.before_modifiers")
    return 0 < len(rest) < len(parts) and (rest[0] in before or " ".join(rest[1::-1]) in before)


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
    if _awaits_noun(line, language):
        return True
    in_prose = len(line) >= _NARROWEST and _STOP.search(line) is not None and first[:2].isupper()
    return stop_ahead and (full or (in_prose and not line.isupper()))


def _is_furniture(text: str, spans: list[Span], index: int, language: str) -> bool:
    """Whether a line says nothing: a page number, a place and date, a further examination's title."""
    first, last = spans[index]
    line = text[first:last]
    if _PAGE_FURNITURE.fullmatch(line):
        return True
    if index and not is_finished(text[slice(*spans[index - 1])]):
        return False
    if index + 1 == len(spans):
        return index > 0 and _PLACE_AND_DATE.fullmatch(line) is not None
    heads = line[0].isupper() and line[-1].isalpha() and text[spans[index + 1][0]].isupper()
    return heads and ":" not in line and is_exam_name(line, language)


def is_exam_name(line: str, language: str) -> bool:
    """Whether a line is an examination's name and nothing more."""
    return (
        is_organ_label(" ".join(words(line)), language)
        and is_title(line, language)
        and not is_cut_short(line, language)
    )


def blocks(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """Runs of lines that no sentence leaves. Stops inside a run are left for the sentence rules to judge."""
    spans = line_spans(text, start, end)
    opened = 0
    for index, (first, last) in enumerate(spans):
        if (
            last - first < _NARROWEST + 15
            and text[last - 1] != "."
            and _is_furniture(text, spans, index, language)
        ):
            yield from _joined_lines(text, spans[opened:index], language)
            opened = index + 1
    yield from _joined_lines(text, spans[opened:], language)


def _joined_lines(text: str, spans: list[Span], language: str) -> Iterator[Span]:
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
    dashes = {i for i, marker in enumerate(markers) if marker and marker[0] in ("-", "–", "—")}
    in_dashed_list = 0 in dashes
    # Where a sentence plainly runs over a line's end, the text was wrapped, however narrow or ragged it is.
    ragged = any(
        below[0].islower() and not above[0].islower() and not is_finished(above) and not marker
        for above, below, marker in zip(lines, lines[1:], markers[1:], strict=False)
    ) and is_finished(lines[-1])
    narrowest, slack = (_NARROWEST // 2, 0.25) if ragged else (_NARROWEST, 0.15)
    for i in range(1, len(spans)):
        line, following, marker = lines[i - 1], lines[i], markers[i]
        number = item_number(markers[i - 1]) or number
        if opened == spans[i - 1][0]:
            in_item = markers[i - 1] is not None and _indent(text, opened) < _indent(text, spans[i][0])
        room = width - widths[i - 1] - len(following[:30].split()[0])
        full = narrowest <= width <= _WIDEST and room <= slack * width
        if blank_before[i]:
            in_dashed_list = i in dashes
            # Some exports put a blank line after every wrapped line.
            joined = (
                not marker and not is_finished(line) and len(line) >= _NARROWEST and following[0].islower()
            )
        elif i in dashes:
            # "at L4\n- L5": a dash is no bullet in a range, nor where it is the only one and follows a full line.
            in_range = _RANGE.search(f"{line[-12:]}\n{following[:12]}") is not None
            lone = len(dashes) == 1 and full and line[-1].isalnum() and following[1:].lstrip()[:1].islower()
            joined = not in_dashed_list and (
                (in_range and (full or stop_ahead[i])) or (lone and stop_ahead[i])
            )
            in_dashed_list = not joined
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
