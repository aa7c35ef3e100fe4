"""Lines joined into text: a line that only wraps goes on, and a gap is an empty line."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats.documents import cues
from annotator.formats.documents.pdf.fragments import Fragment
from annotator.formats.documents.pdf.hyphens import rejoined
from annotator.formats.documents.pdf.sheet import Role
from classifier.text.lines import MARKER, is_finished, item_number

_JOINTS = ("", " ", "\n", "\n\n")
_TICK_BOXES = ("☐", "☒", "☑")
_BROKEN_WORD = re.compile(r"\w[-‐]$")


@dataclass
class Line:
    text: str
    first: Fragment
    last: Fragment
    """These differ for a table, which counts as one line."""
    margin: float = 0
    """Where its column ends on the right."""
    margin_is_sure: bool = False
    opens_column: bool = False

    @property
    def is_table(self) -> bool:
        return self.first is not self.last


def has_no_room(above: Fragment, below: Fragment, margin: float) -> bool:
    """Whether the first word below would not have fitted above."""
    return above.right + 0.6 * above.size + below.first_word > margin


def runs_on(above: Fragment, below: Fragment) -> bool:
    """Whether the words alone show that a sentence goes on."""
    if is_finished(above.text) or above.text.endswith(":") or MARKER.match(below.text):
        return False
    return below.text[:1].islower() or (cues.hangs(above.text) and not cues.has_label(below.text))


def wraps(above: Fragment, below: Fragment, margin: float) -> bool:
    """Whether both the words and the room show it."""
    is_close = below.y - above.y < 2.2 * below.size
    return is_close and has_no_room(above, below, margin) and runs_on(above, below)


def set_margin(lines: list[Line], limit: float | None) -> None:
    """Finds where a column's lines wrap. `limit` is how far they could go, if that is known."""
    unset = [line for line in lines if not line.margin]
    plain = [line.last for line in unset if not line.is_table and line.last.role is not Role.TYPED]
    prose = [line for line in plain if len(line.text.split()) > 2] or plain
    measured = prose or [line.last for line in unset]
    margin = max((line.right for line in measured), default=0)
    some_wrap = any(
        runs_on(above.last, below.first) and has_no_room(above.last, below.first, margin)
        for above, below in pairwise(unset)
    )
    reaches_limit = limit is not None and any(limit - line.right < 4 * line.size for line in prose)
    for line in unset:
        line.margin = margin
        line.margin_is_sure = some_wrap or reaches_limit


def _leading(lines: Sequence[Line]) -> float:
    """The step from one line of a paragraph to the next, in ems."""
    pairs = [(a, b) for a, b in pairwise(lines) if not b.opens_column and b.first.y > a.last.y]
    wrapped = [(a, b) for a, b in pairs if runs_on(a.last, b.first)]
    steps = sorted(_step(a, b) for a, b in wrapped or pairs)
    if wrapped:
        return min(statistics.median_low(steps), 2.6)
    if not steps:
        return 1.2
    lowest_fifth = steps[len(steps) // 5]
    return min(max(lowest_fifth, 1.1), 2.0)


def _step(above: Line, below: Line) -> float:
    return (below.first.y - above.last.y) / max(above.last.size, below.first.size, 1)


def text_of(lines: Sequence[Line]) -> str:
    leading = _leading(lines)
    vocabulary = set(re.findall(r"\w+(?:-\w+)?", " ".join(line.text for line in lines).lower()))
    breaks = Counter(_joint(a, b, leading, 0) for a, b in pairwise(lines) if not b.opens_column)
    # The gap between two paragraphs cannot be seen at the top of a page.
    usual_break = "\n\n" if breaks["\n\n"] > breaks["\n"] else "\n"
    parts: list[str] = []
    number = 0
    above = None
    joint = ""
    for line in lines:
        if above:
            found = _joint(above, line, leading, number)
            if found == "\n" and line.opens_column and cues.is_sentence(above.text):
                found = usual_break
            # After a line that is left out whole, the stronger of the two breaks holds.
            joint = max(joint, found, key=_JOINTS.index)
        above = line
        if not line.text:
            continue
        if joint != " ":
            number = item_number(MARKER.match(line.text)) or number
        if parts and joint == " " and _BROKEN_WORD.search(parts[-1][-2:]):
            parts[-1] = rejoined(parts[-1], line.text, vocabulary)
        elif parts:
            parts.append(joint)
        parts.append(line.text)
        joint = ""
    return "".join(parts)


def _joint(above: Line, below: Line, leading: float, number: int) -> str:
    step = leading if below.opens_column else _step(above, below)
    # A raised figure or a larger sign pushes its line down.
    if step < leading + 0.7 and not below.is_table and wraps(above.last, below.first, above.margin):
        step = leading
    paragraph_gap = 0.9 if above.text.endswith(":") else 0.45
    if step > leading + paragraph_gap:
        return "\n\n"
    return " " if step < leading + 0.25 and _goes_on(above, below, number) else "\n"


def _goes_on(line: Line, following: Line, number: int) -> bool:
    """Whether a line only wraps. `number` is that of the latest item of a list."""
    above, below = line.last, following.first
    if following.is_table or _are_set_differently(above, below) or _is_only_a_header(above, below):
        return False
    full = has_no_room(above, below, line.margin)
    if not above.text or not below.text:
        return full
    if marker := MARKER.match(below.text):
        # "measuring" and then "14. It was": a number that carries on no list ends the sentence.
        carries_on_list = item_number(marker) in (None, 1, number, number + 1)
        stands_alone = marker.end() == len(below.text)
        is_stray = stands_alone or not carries_on_list
        return full and is_stray and line.margin_is_sure and not is_finished(above.text)
    if following.opens_column and _goes_on_with_figure(above, below):
        return not cues.section_kind(above.text)
    is_broken = _BROKEN_WORD.search(above.text[-2:]) is not None
    if runs_on(above, below) and (full or following.opens_column or is_broken):
        return True
    if not full:
        return False
    ends_on_small_word = cues.hangs(above.text) and above.text[-1].isalpha()
    if is_broken or (line.margin_is_sure and ends_on_small_word):
        return True
    if line.is_table or not (line.margin_is_sure or _hangs_under(above, below)):
        return False
    return not _starts_anew(above, below)


def _are_set_differently(above: Fragment, below: Fragment) -> bool:
    is_part_of_form = Role.TYPED in (above.role, below.role) or below.text.startswith(_TICK_BOXES)
    return is_part_of_form or abs(above.size - below.size) > 0.12 * above.size


def _is_only_a_header(above: Fragment, below: Fragment) -> bool:
    is_lone_word = " " not in above.text and below.text[:1].isupper()
    may_be_header = (above.text.endswith(":") or is_lone_word) and ":" not in above.text[:-1]
    return may_be_header and bool(cues.section_kind(above.text))


def _goes_on_with_figure(above: Fragment, below: Fragment) -> bool:
    """As "measures" does with "4 mm. It is"."""
    has_stop = ". " in below.text or below.text.endswith(".")
    return above.text[-1].islower() and below.text[0].isdigit() and has_stop


def _is_open(line: Fragment) -> bool:
    return not is_finished(line.text) and not line.text.endswith(":")


def _hangs_under(above: Fragment, below: Fragment) -> bool:
    is_indented = above.size < below.left - above.left < 20 * above.size
    return is_indented and len(above.text) > 35 and _is_open(above)


def _starts_anew(above: Fragment, below: Fragment) -> bool:
    """Whether the words show that a line is new, although the one above it is full."""
    if below.text[0].islower():
        return False
    is_long_header = (
        _is_open(above) and above.text.isupper() and ":" not in above.text and len(above.text) > 30
    )
    if is_long_header and ":" in below.text and not cues.section_kind(below.text):
        return False
    if cues.has_label(below.text) or cues.section_kind(below.text) or above.bold != below.bold:
        return True
    if is_finished(above.text):
        # A heading in capitals.
        return below.text.isupper() and not above.text.isupper() and not is_finished(below.text)
    return cues.opens_sentence(below.text)
