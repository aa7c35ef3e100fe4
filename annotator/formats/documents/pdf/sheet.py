"""What is put on a page. Lengths are in points, from the top left corner."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from annotator.formats import limits
from classifier.errors import InputError
from classifier.translation import gettext as _

Point = tuple[float, float]
Colour = tuple[float, float, float]
WHITE = (1.0, 1.0, 1.0)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        across, down = zip(*points, strict=True)
        return cls(min(across), min(down), max(across), max(down))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def exists(self) -> bool:
        """False for the common part of two boxes that do not meet."""
        return self.width >= 0 and self.height >= 0

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        return [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def within(self, other: "Box") -> "Box":
        """The common part, whose width or height is negative if there is none."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


class Role(Enum):
    TEXT = auto()
    TYPED = auto()
    """The whole value of a field or a text box, as one glyph."""
    FURNITURE = auto()
    """Tagged as a header or a footer."""
    WATERMARK = auto()


@dataclass(slots=True, eq=False)
class Glyph:
    text: str
    """Emptied if it is left out but keeps its room in the line."""
    x: float
    y: float
    """Of the baseline."""
    width: float
    size: float
    order: int
    angle: float = 0
    font: str = ""
    colour: Colour | None = None
    opacity: float = 1
    inked: bool = True
    hidden: bool = False
    role: Role = Role.TEXT
    spaces_before: int = 0

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def centre(self) -> Point:
        if not self.angle:
            return self.x + self.width / 2, self.y - 0.3 * self.size
        across, down = turned((self.width / 2, -0.3 * self.size), -self.angle)
        return self.x + across, self.y + down


class Kind(Enum):
    FILL = auto()
    IMAGE = auto()
    LINE = auto()
    OUTLINE = auto()
    """The whole of a stroked path, whose straight parts are lines as well."""
    STRIKE = auto()
    """Where an annotation says that text is struck out."""


class Paint(NamedTuple):
    kind: Kind
    box: Box
    order: int
    colour: Colour | None = None
    opaque: bool = False
    """Whether it hides all that was drawn in its box before."""


@dataclass
class Sheet:
    box: Box
    glyphs: list[Glyph] = field(default_factory=list)
    paints: list[Paint] = field(default_factory=list)

    @property
    def next_order(self) -> int:
        return len(self.glyphs) + len(self.paints)

    def turned(self, angle: float) -> "Sheet":
        """The sheet as held to read text that runs at this angle."""
        if not angle:
            return self

        def turn(box: Box) -> Box:
            return Box.around(turned(corner, angle) for corner in box.corners)

        sheet = Sheet(turn(self.box), paints=[paint._replace(box=turn(paint.box)) for paint in self.paints])
        for glyph in self.glyphs:
            x, y = turned((glyph.x, glyph.y), angle)
            sheet.glyphs.append(replace(glyph, x=x, y=y, angle=(glyph.angle - angle + 180) % 360 - 180))
        return sheet


def turned(point: Point, degrees: float) -> Point:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return point[0] * cosine + point[1] * sine, point[1] * cosine - point[0] * sine


class Effort:
    """A few bytes of PDF can ask for endless drawing, so the work is counted."""

    def __init__(self) -> None:
        self.left = limits.PDF_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            message = _("The PDF holds far more text or drawing than a report does. Export it as text.")
            raise InputError(message)
