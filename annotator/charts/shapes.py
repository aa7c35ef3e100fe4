"""A chart as a flat list of SVG shapes.

Every shape carries its colour twice: as an attribute, which is all that a downloaded file has, and as a
class, with which charts.css overrides the attribute to follow the page's theme.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

from django.utils.safestring import SafeString

PAPER_COLOURS = {
    "ink": "#1c2530",
    "muted": "#56626f",
    "line": "#d9dee4",
    "accent": "#17608f",
    "surface": "#ffffff",
    "series-1": "#0072b2",
    "series-2": "#d55e00",
    "series-3": "#009e73",
    "series-4": "#b8629b",
    "series-5": "#b38600",
    "series-6": "#6f7b8a",
}
FONT_SIZE = 12
DASHES = "5 4"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Position = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    tag: str
    attributes: list[tuple[str, str]]
    text: str = ""
    tip: str = ""
    href: str = ""

    @property
    def markup(self) -> SafeString:
        """The attributes. A template's loop over them takes several times as long."""
        return SafeString("".join([f' {name}="{escape(value)}"' for name, value in self.attributes]))


@dataclass
class Chart:
    title: str
    description: str
    width: int
    height: int
    shapes: list[Shape] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.title, self.description = _clean(self.title), _clean(self.description)

    @property
    def has_links(self) -> bool:
        return any(shape.href for shape in self.shapes)

    def add(
        self,
        tag: str,
        *,
        fill: str = "",
        stroke: str = "",
        text: str = "",
        tip: str = "",
        href: str = "",
        **attributes: float | str | None,
    ) -> None:
        """`fill` and `stroke` name one of `PAPER_COLOURS`. An underscore in a name becomes a hyphen."""
        paints = {kind: colour for kind, colour in (("fill", fill), ("stroke", stroke)) if colour}
        written = {"class": " ".join(f"{kind}-{colour}" for kind, colour in paints.items()), "fill": "none"}
        written |= {kind: PAPER_COLOURS[colour] for kind, colour in paints.items()}
        for name, value in attributes.items():
            if value is not None:
                written[name.replace("_", "-")] = value if isinstance(value, str) else number(value)
        self.shapes.append(Shape(tag, list(written.items()), _clean(text), _clean(tip), href))

    def write(
        self,
        x: float,
        y: float,
        text: str,
        *,
        anchor: str = "middle",
        colour: str = "muted",
        turn: int = 0,
        tip: str = "",
        href: str = "",
        size: int | None = None,
        passive: bool = False,
    ) -> None:
        """Text centred in height on `y`. Passive text lets the pointer through to the shape beneath."""
        self.add(
            "text",
            x=x,
            y=y,
            dy="0.35em",
            text=text,
            fill=colour,
            text_anchor=anchor,
            font_size=size,
            transform=f"rotate({turn} {number(x)} {number(y)})" if turn else None,
            pointer_events="none" if passive else None,
            tip=tip,
            href=href,
        )

    def line(self, points: Iterable[Position], colour: str, width: float = 1, dashed: bool = False) -> None:
        self.add(
            "polyline",
            points=path(points),
            stroke=colour,
            stroke_width=width,
            stroke_linejoin="round",
            stroke_dasharray=DASHES if dashed else None,
            pointer_events="none",
        )

    def marker(
        self,
        at: Position,
        colour: int,
        *,
        size: float = 4,
        hollow: bool = False,
        tip: str = "",
        href: str = "",
    ) -> None:
        """Each colour has its own outline, so that a figure survives a grey printer."""
        paint = series_colour(colour)
        corners = _MARKERS[(colour - 1) % len(_MARKERS)]
        x, y = at
        geometry: dict[str, float | str] = {"cx": x, "cy": y, "r": size}
        if corners:
            geometry = {"points": path((x + size * dx, y + size * dy) for dx, dy in corners)}
        self.add(
            "polygon" if corners else "circle",
            fill="surface" if hollow else paint,
            stroke=paint,
            stroke_width=1.5 if hollow else 0.5,
            text="",
            tip=tip,
            href=href,
            **geometry,
        )


# The corners of a circle, a square, a triangle, a diamond, and triangles that point down and right.
_MARKERS: list[list[Position]] = [
    [],
    [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    [(0, -1.25), (1.15, 0.9), (-1.15, 0.9)],
    [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    [(0, 1.25), (1.15, -0.9), (-1.15, -0.9)],
    [(1.25, 0), (-0.9, 1.15), (-0.9, -1.15)],
]


def series_colour(place: int) -> str:
    return f"series-{(place - 1) % 6 + 1}"


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def path(points: Iterable[Position]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in points)


def text_width(text: str) -> float:
    """A generous guess: the server cannot know the reader's font."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character.isupper() or character in "mw%":
        return 0.72
    return 0.34 if character in " .,il" else 0.58


def shorten(text: str, width: float) -> str:
    if text_width(text) <= width:
        return text
    text = text[: int(width / 4)]
    while text and text_width(text + "…") > width:
        text = text[:-1]
    return text.rstrip() + "…"


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", str(text))
