"""Which line breaks end a sentence, and which only wrap it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from classifier.text.folding import words
from classifier.text.headers import is_organ_label, is_title
from classifier.text.phrases import openers, pattern_of, phrases, setting
from classifier.text.statements import heads_a_side, is_aside, is_heading, is_measure, is_no_name, is_side

Span = tuple[int, int]

BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
_OTHER_BREAKS = tuple(BREAKS.replace("\n", ""))
BULLETS = (
    "•◦▪▫■□●○‣⁃∙►▸▶➢➤✓\uf0b7\uf0a7\uf0a8\uf0d8\uf0e0\uf0e8\uf0fc\uf076\uf02d\uf06c\uf06e\uf071\uf0de❖◆♦➔"
)
LINE = re.compile(rf"[^\s\ufeff\u200b][^{BREAKS}]*")
# The same where no other break occurs. It is several times as quick.
_LINE_TO_LINE_FEED = re.compile(r"[^\s\ufeff\u200b][^\n]*")
LINE_BREAK = re.compile(rf"\r\n|[{BREAKS}]")
MARKER = re.compile(
    rf"""
      [{BULLETS}·]+ | [-–—*]{{1,3}}(?!\S) | (?:[+>]|[-=]>)(?=\s+[^\W\d]) | [-–—*](?=[^\W\d])
    | o(?=\t|\ \ |\ [A-ZÀ-Þ][a-zà-ÿ])
    | \#?\d{{1,2}} (?: \.?\)-? | \.-(?!\d) | 、 | \.(?=\s|$|[^\W\d]{{2}}|[A-Z]\ [a-z]|[CTLS]\d)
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
_SPINE_ABBREVIATION = pattern_of("spine.cervical", "spine.thoracic", "spine.lumbar", "spine.sacral")
_SPINE_REGION = rf"(?:[CTLSD]|Th|{_SPINE_ABBREVIATION} ?)"
_RANGE = re.compile(rf"\b{_SPINE_REGION}?\d+\n[-–] ?{_SPINE_REGION}?\d")
_PAGE_NUMBER = rf"\W*{pattern_of('pages.page')} ?\d+(?: ?(?:{pattern_of('pages.of')}|/) ?\d+)?\W*"
_STAMP = rf"\*{{3,}} ?{pattern_of('pages.stamps')} ?\*{{3,}}"
_PAGE_FURNITURE = re.compile(f"{_PAGE_NUMBER}|{_STAMP}", re.IGNORECASE)
_PAGE_FRACTION = re.compile(r"(?P<dash>- ?)?\d ?/ ?\d(?(dash) ?-)")
_PAGE_NUMBER_INDENT = 20
_PLACE_AND_DATE = re.compile(
    rf"[A-ZÀ-Þ][\w' -]{{2,25}}, (?:{pattern_of('pages.before_dates')} )?\d\d?[./-]\d\d?[./-]\d{{2,4}}"
)
# No system wraps its lines outside these widths.
_NARROWEST, _WIDEST = 36, 135
_LONGEST_FURNITURE = 50
_LONGEST_CELL = 60
_LONGEST_ODD_CELL = 20


def line_spans(text: str, start: int, end: int) -> list[Span]:
    """The lines that are not blank, without the white space round them."""
    part = text[start:end]
    has_other_breaks = any(map(part.__contains__, _OTHER_BREAKS))
    lines = (LINE if has_other_breaks else _LINE_TO_LINE_FEED).finditer(text, start, end)
    return [(line.start(), line.start() + len(line[0].rstrip())) for line in lines]


def has_blank_line(text: str, start: int, end: int) -> bool:
    return end - start > 1 and len(LINE_BREAK.findall(text, start, end)) > 1


def is_finished(line: str) -> bool:
    return line.endswith(".") or FINISHED.search(line[-3:]) is not None


def is_cut_short(line: str, language: str) -> bool:
    """Whether a line ends where no sentence can: on a comma, an article, a preposition."""
    if line.endswith((",", "(", "/", "&", "×", "=")):
        return True
    last = line[-20:].rpartition(" ")[2]
    is_initial = len(last) == 1 and last.isupper() and not line.isupper()
    if is_initial or not last.isalpha():
        return False
    return "".join(words(last)) in phrases(language, "stop_words") or last == "x"


def list_marker(text: str, start: int, end: int, language: str) -> re.Match[str] | None:
    """The bullet or number that opens a list item at `start`."""
    if marker := MARKER.match(text, start, end):
        return marker
    # In German, "A. Carotis" is an artery.
    if "a" in phrases(language, "sentences.seldom_end"):
        return None
    return _CAPITAL_MARKER.match(text, start, end)


def item_number(marker: re.Match[str] | None) -> int | None:
    digits = marker[0].strip("#([)].-–:/ ") if marker else ""
    return int(digits) if digits.isdecimal() else None


def is_subheading(line: str, language: str) -> bool:
    """Whether a line names a part of the body or of the examination, with no colon and no stop."""
    name = line.strip("*_, ") if line.startswith(("*", "_")) else line
    if not name[:1].isupper() or not name.rstrip(":")[-1].isalnum() or len(name) > _LONGEST_FURNITURE:
        return False
    return is_heading(name, language) or (name.isupper() and is_organ_label(" ".join(words(name)), language))


def _is_row_of_sizes(row: str, language: str) -> bool:
    """Whether the cells after the first are sizes, head them, or are rules. Other rows are findings of their own."""
    cells = row.strip("| ").split("|")[1:]
    return bool(cells) and all(is_measure(cell, language) or not cell.strip("-: ") for cell in cells)


def _indent(text: str, start: int) -> int:
    margin = text[max(0, start - 20) : start].replace("\t", "    ")
    return len(margin) - len(margin.rstrip(" "))


def _awaits_noun(line: str, language: str) -> bool:
    """Whether a line ends on an adjective that needs its noun: "There is a large", "Geringe degenerative"."""
    last = line.rpartition(" ")[2]
    if not last.isalpha():
        return False
    parts = words(line[-60:])
    attributive = tuple(phrases(language, "sentences.attributive"))
    if last.islower() and len(last) > 5 and parts[-1].endswith(attributive):
        return True
    modifiers = phrases(language, "sentences.modifiers")
    if not parts or parts[-1] not in modifiers:
        return False
    while parts and parts[-1] in modifiers:
        parts.pop()
    before = phrases(language, "sentences.before_modifiers")
    return bool(parts) and (parts[-1] in before or " ".join(parts[-2:]) in before)


def _wraps(line: str, following: str, full: bool, stop_ahead: bool, language: str) -> bool:
    """Whether the sentence of an unfinished line goes on in the next, which is not a list item."""
    hands_over = line.endswith(":") and len(line) > _LONGEST_CELL and following[0].isupper()
    if hands_over and is_aside(line, language, in_front=True):
        return False
    if line.endswith(":") or is_cut_short(line, language):
        return not (line.endswith(":") and LABEL_START.match(following))
    first = following.split(maxsplit=1)[0]
    if following[0].islower() or following[0] in "(,;.)":
        like_list_entries = line[0].islower() or LABEL_START.match(following)
        return full or stop_ahead or not like_list_entries
    if LABEL_START.match(following):
        return False
    if is_subheading(line, language) and (line.isupper() or not is_subheading(following, language)):
        return True
    if (
        line.isupper()
        and first.isupper()
        and "".join(words(first)) in phrases(language, "sentences.continuing")
    ):
        return True
    if first.istitle() and "".join(words(first)) in openers(language):
        return False
    if _awaits_noun(line, language):
        return True
    has_reason_for_capital = setting(language, "sentences.capital_nouns") or line.istitle()
    if first.istitle() and not has_reason_for_capital and is_no_name("".join(words(first)[:1]), language):
        return False
    in_prose = len(line) >= _NARROWEST and _STOP.search(line) is not None and first[:2].isupper()
    return stop_ahead and (full or (in_prose and not line.isupper()))


def _is_furniture(text: str, spans: list[Span], index: int, language: str) -> bool:
    """Whether a line says nothing: a page number, a place and date, a further examination's title."""
    first, last = spans[index]
    line = text[first:last]
    if _PAGE_FURNITURE.fullmatch(line) or _is_page_fraction(text, first, last):
        return True
    if index and not is_finished(text[slice(*spans[index - 1])]):
        return False
    if index + 1 == len(spans):
        return index > 0 and _PLACE_AND_DATE.fullmatch(line) is not None
    heads = line[0].isupper() and line[-1].isalpha() and text[spans[index + 1][0]].isupper()
    return heads and ":" not in line and is_exam_name(line, language)


def _is_page_fraction(text: str, first: int, last: int) -> bool:
    """Whether a line is "1/2", set far to the right or between dashes."""
    fraction = _PAGE_FRACTION.fullmatch(text, first, last)
    return fraction is not None and (bool(fraction["dash"]) or _indent(text, first) >= _PAGE_NUMBER_INDENT)


def is_exam_name(line: str, language: str) -> bool:
    """Whether a line is an examination's name and nothing more."""
    return (
        is_organ_label(" ".join(words(line)), language)
        and is_title(line, language)
        and not is_cut_short(line, language)
    )


def blocks(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """Runs of lines that no sentence leaves. Stops inside a run are left for the sentence rules to judge."""
    spans = _over_page_breaks(text, line_spans(text, start, end), language)
    if len(spans) == 1 and spans[0][1] - spans[0][0] > _LONGEST_FURNITURE:
        yield spans[0]
        return
    opened = 0
    for index, (first, last) in enumerate(spans):
        could_be = last - first <= _LONGEST_FURNITURE and text[last - 1] != "."
        if could_be and _is_furniture(text, spans, index, language):
            yield from _joined_lines(text, spans[opened:index], language)
            opened = index + 1
    yield from _joined_lines(text, spans[opened:], language)


def _over_page_breaks(text: str, spans: list[Span], language: str) -> list[Span]:
    """The lines, with a page number in the midst of a sentence made one with those round it.

    A sentence has no gaps, and "There is no" must not be parted from "pleural effusion".
    """
    if len(spans) < 3:
        return spans
    joined = spans[:2]
    for first, last in spans[2:]:
        may_be_furniture = len(joined) > 1 and joined[-1][1] - joined[-1][0] <= 2 * _WIDEST
        if text[first].islower() and may_be_furniture and _PAGE_FURNITURE.fullmatch(text, *joined[-1]):
            above = text[max(joined[-2][0], joined[-2][1] - _WIDEST) : joined[-2][1]]
            if above[-1].isalnum() or is_cut_short(above, language):
                joined[-2:] = [(joined[-2][0], last)]
                continue
        joined.append((first, last))
    return joined


def _joined_lines(text: str, spans: list[Span], language: str) -> Iterator[Span]:
    if len(spans) < 2:
        yield from spans
        return
    layout = _Layout(text, spans, language)
    opened = 0  # the first line of the present run
    number = 0  # of the last numbered item
    in_dashed_list = 0 in layout.dashes
    for i in range(1, len(spans)):
        number = item_number(layout.markers[i - 1]) or number
        if layout.carries_on_sizes(i) or layout.opens_list_of_a_side(i):
            joined = True
            in_dashed_list = i in layout.dashes
        elif layout.blank_before[i]:
            joined = layout.wraps_over_blank_line(i)
            in_dashed_list = i in layout.dashes
        elif i in layout.dashes:
            joined = not in_dashed_list and layout.dash_is_no_bullet(i)
            in_dashed_list = not joined
        elif layout.markers[i]:
            joined = layout.number_is_no_item(i, number)
        else:
            joined = layout.runs_on(i, opened)
        if not joined:
            yield spans[opened][0], spans[i - 1][1]
            opened = i
    yield spans[opened][0], spans[-1][1]


class _Layout:
    """How some lines lie on the page. Each question is about the break above line `i`."""

    def __init__(self, text: str, spans: list[Span], language: str) -> None:
        self._text, self._spans, self._language = text, spans, language
        self._lines = [text[first:last] for first, last in spans]
        start = spans[0][0]
        header = LINE_BREAK.split(text[max(0, start - 40) : start])[-1]
        self._widths = [len(line) for line in self._lines]
        self._widths[0] += len(header)
        self._width = max(self._widths)
        self.blank_before = [False]
        self.blank_before += [has_blank_line(text, above[1], below[0]) for above, below in pairwise(spans)]
        self.markers = [list_marker(text, first, last, language) for first, last in spans]
        self.dashes = {i for i, marker in enumerate(self.markers) if marker and marker[0] in ("-", "–", "—")}
        self._stop_ahead = self._stops_ahead()
        self._narrowest, self._slack = (_NARROWEST // 2, 0.25) if self._is_ragged() else (_NARROWEST, 0.15)

    def carries_on_sizes(self, i: int) -> bool:
        """Whether a line is a table's next row, or an item that is only a size: "measuring:" / "- Height: 6 mm"."""
        line, following, marker = self._lines[i - 1], self._lines[i], self.markers[i]
        if following[0] == "|":
            return (line[0] == "|" or line[-1] == ":") and _is_row_of_sizes(following, self._language)
        if marker is None or is_finished(line) or len(following) > _LONGEST_CELL:
            return False
        return item_number(marker) is None and self._is_size(i)

    def opens_list_of_a_side(self, i: int) -> bool:
        """Below "On the right:" an item has no side of its own, so the heading stays with it."""
        line = self._lines[i - 1]
        heads = line[-1] == ":" and (self.markers[i] or LABEL_START.match(self._lines[i]))
        return bool(heads) and heads_a_side(line, self._language)

    def wraps_over_blank_line(self, i: int) -> bool:
        """Some exports put a blank line after every wrapped line."""
        line, following = self._lines[i - 1], self._lines[i]
        if self.markers[i] or is_finished(line):
            return False
        return len(line) >= _NARROWEST and following[0].islower()

    def dash_is_no_bullet(self, i: int) -> bool:
        """It is none in a range ("at L4" / "- L5"), nor where it is the only one and follows a full line."""
        line, following = self._lines[i - 1], self._lines[i]
        full, stop_ahead = self._follows_full_line(i), self._stop_ahead[i]
        if _RANGE.search(f"{line[-12:]}\n{following[:12]}"):
            return full or stop_ahead
        amid_sentence = line[-1].isalnum() and following[1:].lstrip()[:1].islower()
        return len(self.dashes) == 1 and full and amid_sentence and stop_ahead

    def number_is_no_item(self, i: int, last_number: int) -> bool:
        """A number that carries on no list is the end of the sentence: "measuring" / "14. It was"."""
        line = self._lines[i - 1]
        unfinished = line[-1] == ":" or (self._follows_full_line(i) and line[-1].isalpha())
        return unfinished and item_number(self.markers[i]) not in (None, 1, last_number, last_number + 1)

    def runs_on(self, i: int, opened: int) -> bool:
        """For a line with no marker, below a run that began at line `opened`."""
        line, following = self._lines[i - 1], self._lines[i]
        if is_finished(line):
            return True
        if self._hangs_under_item(i, opened) or self._is_cell(i):
            return True
        stop_ahead = self._stop_ahead[i] and not self._is_plainly_unwrapped(i)
        return _wraps(line, following, self._follows_full_line(i), stop_ahead, self._language)

    def _is_plainly_unwrapped(self, i: int) -> bool:
        """In a text with lines too long to be wrapped, a short one in small letters ends where it does."""
        line = self._lines[i - 1]
        return self._width > _WIDEST and line[0].islower() and len(line) < _LONGEST_CELL

    def _is_cell(self, i: int) -> bool:
        """Whether a line is one of a list of sizes, or of a table that was exported with a line for each cell."""
        line, below = self._lines[i], self._lines[i + 1] if i + 1 < len(self._lines) else ""
        if len(line) > _LONGEST_CELL or ":" in line:
            return False
        if self._is_size(i):
            return True
        heads_row = below[:1].isdecimal() and is_side(line, self._language)
        return heads_row and all(is_measure(cell, self._language) for cell in (self._lines[i - 1], below))

    def _is_size(self, i: int) -> bool:
        """Between two sizes, so is a short line with a word that we do not know."""
        if is_measure(self._lines[i], self._language):
            return True
        if i + 1 == len(self._lines) or len(self._lines[i]) > _LONGEST_ODD_CELL:
            return False
        return all(is_measure(self._lines[beside], self._language) for beside in (i - 1, i + 1))

    def _hangs_under_item(self, i: int, opened: int) -> bool:
        if self.markers[opened] is None or LABEL_START.match(self._lines[i]):
            return False
        return self._indent_of(opened) < self._indent_of(opened + 1) and self._indent_of(i) > 0

    def _indent_of(self, i: int) -> int:
        return _indent(self._text, self._spans[i][0])

    def _follows_full_line(self, i: int) -> bool:
        """Whether the line above had little or no room for this one's first word."""
        room = self._width - self._widths[i - 1] - len(self._lines[i][:30].split()[0])
        return self._narrowest <= self._width <= _WIDEST and room <= self._slack * self._width

    def _stops_ahead(self) -> list[bool]:
        """For each line, whether a stop comes before the next blank line or list item."""
        ahead = [_STOP.search(line) is not None for line in self._lines]
        for i in reversed(range(1, len(ahead))):
            if ahead[i] and not self.blank_before[i] and not self.markers[i]:
                ahead[i - 1] = True
        return ahead

    def _is_ragged(self) -> bool:
        """Where a sentence plainly runs over a line's end, the text was wrapped, however narrow or uneven."""
        if not is_finished(self._lines[-1]):
            return False
        for i, (above, below) in enumerate(pairwise(self._lines), start=1):
            left_open = not above[0].islower() and not is_finished(above)
            if left_open and below[0].islower() and not self.markers[i]:
                return True
        return False
