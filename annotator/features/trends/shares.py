"""The share of every code in a study, overall and in groups of its reports. Nothing here uses the database."""

import datetime
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from classifier.codes.quantification import METHODS, PERIODS, Archive, GroupEstimate, period_of

OVERALL = "all"
COLUMN = "column:"
"""A grouping is OVERALL, one of PERIODS, or this followed by the name of a metadata column."""

MOST_VALUES = 60
MOST_COLUMNS = 12
_LONGEST_NAME = 200


class Group(NamedTuple):
    """A period or a column's value. `known` and `estimated` make the denominator of its shares."""

    name: str | None
    known: int
    estimated: int
    uncodable: int

    @property
    def reports(self) -> int:
        return self.known + self.estimated


Tables = dict[tuple[str, str], np.ndarray]
"""One group's part of each stored table. By method and axis, (3, nodes): the share, and its lower and upper bound."""


@dataclass
class Grouped(ABC):
    """A study's reports, ready to be grouped. Reports are named by their keys."""

    blinded: int = 0
    dates: dict[datetime.date, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The reports by value, for each column that has few enough values to group by.
    columns: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    _crowded_columns: set[str] = field(default_factory=set)

    def add_to_groups(self, key: int, day: datetime.date | None, metadata: dict[str, Any]) -> None:
        if day:
            self.dates[day].append(key)
        for name, cell in metadata.items():
            if name in self._crowded_columns or not isinstance(cell, str | int | float):
                continue
            value = str(cell).strip()
            if not value:
                continue
            values = self.columns.setdefault(name, {})
            values.setdefault(value, []).append(key)
            if len(values) > MOST_VALUES or max(len(name), len(value)) > _LONGEST_NAME:
                self._crowded_columns.add(name)
                del self.columns[name]

    def column_groupings(self) -> list[str]:
        """The best-filled columns that sort reports into kinds. One with a value per report names them instead."""
        filled = {name: sum(map(len, values.values())) for name, values in self.columns.items()}
        useful = [name for name, values in self.columns.items() if 2 <= len(values) <= filled[name] / 2]
        useful.sort(key=lambda name: (-filled[name], name))
        return [COLUMN + name for name in useful[:MOST_COLUMNS]]

    def groups(self, by: str) -> dict[str | None, list[int]]:
        """The groups that have a report to count, in order. A report with no date or value is in none."""
        found: dict[Any, list[int]] = defaultdict(list)
        if by == OVERALL:
            found[None] = self._everyone()
        elif by in PERIODS:
            for day, reports in self.dates.items():
                found[period_of(day, by)] += reports
        else:
            found |= self.columns[by.removeprefix(COLUMN)]
        counted = [name for name, keys in found.items() if any(map(self._is_counted, keys))]
        return {name: found[name] for name in sorted(counted, key=_natural)}

    @abstractmethod
    def _everyone(self) -> list[int]: ...

    @abstractmethod
    def _is_counted(self, key: int) -> bool: ...

    @abstractmethod
    def tables(self, name: str | None, reports: Sequence[int]) -> tuple[Group, Tables]: ...


@dataclass
class Census(Grouped):
    """Of codes."""

    known: dict[int, str] = field(default_factory=dict)
    # Each estimated report's row in the archive's readings.
    rows: dict[int, int] = field(default_factory=dict)
    uncodable: set[int] = field(default_factory=set)
    # Uncoded reports, where there is no model to estimate them.
    uncounted: int = 0
    model_labelled: int = 0
    # The name of the model that estimates, in English.
    model: str = ""
    archive: Archive = field(init=False)

    def add_reference(self, key: int, code: str, model_labelled: bool) -> None:
        if code:
            self.known[key] = code
            self.model_labelled += model_labelled
        else:
            self.uncodable.add(key)

    def _is_counted(self, key: int) -> bool:
        return key in self.known or key in self.rows

    def estimate(self, name: str | None, reports: Sequence[int]) -> tuple[Group, GroupEstimate]:
        estimate = self.archive.estimate(
            (self.known[key] for key in reports if key in self.known),
            [self.rows[key] for key in reports if key in self.rows],
        )
        uncodable = sum(key in self.uncodable for key in reports)
        return Group(name, estimate.known, estimate.estimated, uncodable), estimate

    def _everyone(self) -> list[int]:
        return [*self.known, *self.rows, *self.uncodable]

    def tables(self, name: str | None, reports: Sequence[int]) -> tuple[Group, Tables]:
        """In single precision, as they are stored: a long archive has hundreds of months."""
        group, found = self.estimate(name, reports)
        return group, {
            (method, axis): np.array(shares, dtype=np.float32)
            for method in METHODS
            for axis, shares in found.shares[method].items()
        }

    def known_below(self) -> dict[str, list[int]]:
        tally = Counter(self.known.values())
        return {axis: self.archive.count_below(axis, tally).tolist() for axis in self.archive.nodes}

    def summary(self) -> dict[str, Any]:
        return {
            "reports": len(self.known) + len(self.rows),
            "known": len(self.known),
            "estimated": len(self.rows),
            "uncodable": len(self.uncodable),
            "uncounted": self.uncounted,
            "withheld": self.blinded,
            "model_labelled": self.model_labelled,
            "model": self.model,
        }


def _natural(name: str | None) -> tuple[int, str]:
    """Puts 9 before 10."""
    text = name or ""
    return (len(text), text) if text.isdigit() else (_LONGEST_NAME + 1, text.casefold())
