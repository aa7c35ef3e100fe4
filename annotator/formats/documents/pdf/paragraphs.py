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
    return (
        runs_on(above, below) and has_no_room(above, below, margin) and below.y - above.y < 2.2 * below.size
    )


def set_margin(lines: list[Line], limit: float | None) -> None:
    """Finds where a column's lines wrap. `limit` is how far they could go, if that is known."""
    unset = [line for line in lines if not line.margin]
    plain = [line.last for line in unset if not line.is_table and line.last.role is not Role.TYPED]
    prose = [line for line in plain if len(line.text.split()) > 2] or plain
    margin = max((line.right for line in prose or [line.last for line in unset]), default=0)
    wrapped = [
        a.last
        for a, b in pairwise(unset)
        if runs_on(a.last, b.first) and has_no_room(a.last, b.first, margin)
    ]
    reaches_limit = limit is not None and any(limit - line.right < 4 * line.size for line in prose)
    for line in unset:
        line.margin, line.margin_is_sure = margin, bool(wrapped) or reaches_limit


def _leading(lines: Sequence[Line]) -> float:
    """The step from one line of a paragraph to the next, in ems."""
    pairs = [(a, b) for a, b in pairwise(lines) if not b.opens_column and b.first.y > a.last.y]
    wrapped = [(a, b) for a, b in pairs if runs_on(a.last, b.first)]
    steps = sorted(_step(a, b) for a, b in wrapped or pairs)
    if wrapped:
        return min(statistics.median_low(steps), 2.6)
    return min(max(steps[len(steps) // 5], 1.1), 2.0) if steps else 1.2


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
    if step > leading + (0.9 if above.text.endswith(":") else 0.45):
        return "\n\n"
    return " " if step < leading + 0.25 and _goes_on(above, below, number) else "\n"


def _goes_on(line: Line, following: Line, number: int) -> bool:
    above, below = line.last, following.first
    if following.is_table or Role.TYPED in (above.role, below.role) or below.text.startswith(_TICK_BOXES):
        return False
    if abs(above.size - below.size) > 0.12 * above.size:
        return False
    ends_header = above.text.endswith(":") or (" " not in above.text and below.text[:1].isupper())
    if ends_header and cues.section_kind(above.text) and ":" not in above.text[:-1]:
        return False
    full = has_no_room(above, below, line.margin)
    if not above.text or not below.text:
        return full
    if marker := MARKER.match(below.text):
        # "measuring" and then "14. It was": a number that carries on no list ends the sentence.
        stray = item_number(marker) not in (None, 1, number, number + 1)
        stray = stray or marker.end() == len(below.text)
        return full and stray and line.margin_is_sure and not is_finished(above.text)
    if (
        following.opens_column
        and above.text[-1].islower()
        and below.text[0].isdigit()
        and ". " in f"{below.text} "
    ):
        return not cues.section_kind(above.text)
    is_broken = _BROKEN_WORD.search(above.text[-2:]) is not None
    if runs_on(above, below) and (full or following.opens_column or is_broken):
        return True
    if full and (is_broken or (line.margin_is_sure and cues.hangs(above.text) and above.text[-1].isalpha())):
        return True
    is_open = not is_finished(above.text) and not above.text.endswith(":")
    hangs_under = is_open and len(above.text) > 35 and above.size < below.left - above.left < 20 * above.size
    if not (full and (line.margin_is_sure or hangs_under)) or line.is_table:
        return False
    is_long_header = is_open and above.text.isupper() and ":" not in above.text and len(above.text) > 30
    if below.text[0].islower() or (
        is_long_header and ":" in below.text and not cues.section_kind(below.text)
    ):
        return True
    if cues.has_label(below.text) or cues.section_kind(below.text) or above.bold != below.bold:
        return False
    if is_finished(above.text):
        is_heading = below.text.isupper() and not above.text.isupper() and not is_finished(below.text)
        return not is_heading
    return not cues.opens_sentence(below.text)
