"""A table as both the page and the spreadsheets read it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.templatetags.radloom import score
from classifier.agreement.results import Estimate

LinkTo = Callable[..., str]
"""Gives the address of the reports behind a figure from the fields of a `Focus`, or nothing."""


def nowhere(**focus: object) -> str:
    return ""


class Entry(NamedTuple):
    """A cell. `value` goes into spreadsheets and `text` onto the page."""

    value: str | float | None
    text: str
    href: str = ""
    estimate: Estimate | None = None

    @property
    def interval(self) -> str:
        return interval_of(self.estimate) if self.estimate else ""

    @property
    def why(self) -> str:
        return self.estimate["why"] if self.estimate else ""


class Line(NamedTuple):
    title: str
    entries: list[Entry]
    remark: str = ""
    total: bool = False


@dataclass
class Table:
    """`note` says what is counted. The first `worded` columns after the row's title hold text."""

    key: str
    title: str
    note: str
    columns: list[str]
    lines: list[Line] = field(default_factory=list)
    worded: int = 0

    def add(self, title: str, *entries: Entry, remark: str = "", total: bool = False) -> None:
        self.lines.append(Line(title, list(entries), remark, total))

    @property
    def reasons(self) -> list[str]:
        """Why figures or intervals are missing, once each."""
        return list(dict.fromkeys(entry.why for line in self.lines for entry in line.entries if entry.why))


def figure(estimate: Estimate, href: str = "") -> Entry:
    value = estimate["value"]
    text = "undefined" if value is None else score(value)
    return Entry(value, text, href if estimate["reports"] else "", estimate)


def count(number: int, href: str = "") -> Entry:
    return Entry(number, f"{number:,}", href if number else "")


def words(text: str) -> Entry:
    return Entry(text, text)


def interval_of(estimate: Estimate) -> str:
    return "" if estimate["low"] is None else f"{score(estimate['low'])} to {score(estimate['high'])}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
