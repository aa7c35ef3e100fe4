"""Stretches of a page in which text stands side by side, parted by a gutter of white."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from annotator.formats.documents import cues
from annotator.formats.documents.pdf.fragments import WIDE_GAP, Fragment
from annotator.formats.documents.pdf.sheet import Box, Effort, Role

Strip = list[Fragment]
"""Fragments that cannot be parted by a cut across the page."""

_CLEAR_GAP = 2.5
"""In ems. Justified lines have narrower ones."""


class Gap(NamedTuple):
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass
class Region:
    start: int
    end: int
    gutter: float


def strips_of(fragments: Iterable[Fragment]) -> list[Strip]:
    strips: list[Strip] = []
    bottom = 0.0
    for fragment in sorted(fragments, key=lambda fragment: fragment.top):
        if strips and fragment.top < bottom - 0.2 * fragment.size:
            strips[-1].append(fragment)
            bottom = max(bottom, fragment.bottom)
        else:
            strips.append([fragment])
            bottom = fragment.bottom
    return strips


def flat(strips: Iterable[Strip]) -> list[Fragment]:
    return [fragment for strip in strips for fragment in strip]


def sides(fragments: list[Fragment], gutter: float) -> tuple[list[Fragment], list[Fragment]]:
    return [f for f in fragments if f.left < gutter], [f for f in fragments if f.left >= gutter]


def is_set_off(above: Strip, below: Strip) -> bool:
    return min(f.y for f in below) - max(f.y for f in above) > 1.7 * below[0].size


def gaps_in(fragments: list[Fragment]) -> list[Gap]:
    ordered = sorted(fragments, key=lambda fragment: fragment.left)
    gaps = []
    reach = ordered[0].right
    for fragment in ordered[1:]:
        if fragment.left > reach + 1:
            gaps.append(Gap(reach, fragment.left))
        reach = max(reach, fragment.right)
    return gaps


def is_ruled(gap: Gap, fragments: list[Fragment], rules: list[Box]) -> bool:
    top, bottom = min(f.y for f in fragments) - 2, max(f.y for f in fragments) - 2
    upright = (
        rule for rule in rules if gap.left <= rule.left and rule.right <= gap.right and rule.height > 8
    )
    return any(rule.top < bottom and rule.bottom > top for rule in upright)


def region_at(
    strips: list[Strip], place: int, earliest: int, rules: list[Box], effort: Effort
) -> Region | None:
    """The region with most text on both sides of one of this strip's gaps."""
    best, most = None, 0
    size = min(fragment.size for fragment in strips[place])
    # Headers that are centred over their columns stand further apart than the cells below them.
    are_headers = all(cues.section_kind(fragment.text) for fragment in strips[place])
    for gap in gaps_in(strips[place]):
        effort.spend(len(rules) // 10 + sum(map(len, strips[earliest:])) // 2)
        ruled = is_ruled(gap, strips[place], rules)
        narrowest = 1 if ruled or are_headers else WIDE_GAP * size
        start, end = place, place + 1
        while end < len(strips) and (free := _free_part(gap, strips[end], narrowest)):
            gap, end = free, end + 1
        while start > earliest and (free := _free_part(gap, strips[start - 1], narrowest)):
            gap, start = free, start - 1
        parted = [sides(strip, gap.middle) for strip in strips[start:end]]
        both = [(left, right) for left, right in parted if left and right]
        if len(both) > most and (ruled or _is_meant(both, size)):
            best, most = Region(start, end, gap.middle), len(both)
    return best


def _free_part(gap: Gap, strip: Strip, narrowest: float) -> Gap | None:
    inside = sorted((f.left, f.right) for f in strip if f.right > gap.left and f.left < gap.right)
    parts, reach = [], gap.left
    for left, right in inside:
        parts.append(Gap(reach, left))
        reach = max(reach, right)
    parts.append(Gap(reach, gap.right))
    widest = max(parts, key=lambda part: part.width)
    return widest if widest.width >= narrowest else None


def _is_meant(both: list[tuple[Strip, Strip]], size: float) -> bool:
    """Whether a gutter is more than wide spaces that happen to meet."""
    starts = [min(fragment.left for fragment in right) for _, right in both]
    ends = [max(fragment.right for fragment in left) for left, _ in both]
    is_clear = any(start - end > _CLEAR_GAP * size for start, end in zip(starts, ends, strict=True))
    in_line = sum(abs(a - b) < 0.5 for a, b in pairwise(starts))
    stacked = any(max(f.y for f in right) - min(f.y for f in right) > size for _, right in both)
    has_field = any(right[0].role is Role.TYPED for _, right in both)
    is_aligned = in_line >= 2 or (in_line == 1 and len(both) == 2)
    return is_clear or stacked or has_field or is_aligned
