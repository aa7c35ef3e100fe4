"""A page as text in which spaces keep each line's place."""

from annotator.formats.documents.pdf.fragments import Fragment, rows_of

_POINTS_PER_SPACE = 2.5
"""Narrower than any letter, so that a column's text never pushes the next column along."""
_MOST_SPACES = 1000
_GAP = 2.1
"""The step between two lines, in ems, from which an empty line parts them."""


def as_printed(fragments: list[Fragment]) -> str:
    margin = min(fragment.left for fragment in fragments)
    lines: list[str] = []
    above = None
    for row in rows_of(fragments):
        if above and row[0].y - above.y > _GAP * max(above.size, row[0].size):
            lines.append("")
        line = ""
        for fragment in row:
            start = min(round((fragment.left - margin) / _POINTS_PER_SPACE), _MOST_SPACES)
            line = (f"{line}  " if line else "").ljust(start) + fragment.text
        lines.append(line)
        above = row[0]
    return "\n".join(lines) + "\n"
