"""The mined pairs of terms as a table to download."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotator.features.mining.queries import Example, Row
from annotator.models import Member
from classifier.links.mining import EXAMPLES

_TERMS = ("finding_term", "finding_negated", "conclusion_term", "conclusion_negated")
_COUNTS = ("reports", "links", "finding_links", "conclusion_links")
_QUOTES = [f"example_{number}_{part}" for number in range(1, EXAMPLES + 1) for part in Example._fields]
HEADER = [*_TERMS, "repeats", *_COUNTS, "all_links", "npmi", "evidence", *_QUOTES, "language"]


def pairs_table(member: Member, rows: Sequence[Row], all_links: int) -> Iterator[list[Any]]:
    yield HEADER
    for row in rows:
        yield [
            *row["finding"],
            *row["conclusion"],
            row["repeats"],
            *(row[name] for name in _COUNTS),
            # The first release mined all languages as one.
            row.get("all_links", all_links),
            round(row["npmi"], 4),
            round(row["evidence"], 2),
            *_quotes(member, row["examples"]),
            row.get("language"),
        ]


def _quotes(member: Member, examples: Sequence[Example]) -> list[str | None]:
    cells: list[str | None] = []
    for report, finding, conclusion in examples:
        cells += [report.identifier if member.is_lead else report.label, finding, conclusion]
    blanks = len(_QUOTES) - len(cells)
    return cells + [None] * blanks
