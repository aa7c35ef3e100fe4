"""Estimates the share of every code in a study, overall and in groups of its reports."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Report, Study
from annotator.queries.learning import examples, open_model, version_in_use
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from classifier.codes import quantification
from classifier.codes.model import Model
from classifier.codes.quantification import PERIODS, Archive, GroupEstimate, period_of
from classifier.codes.scheme import too_short
from classifier.codes.training import train
from classifier.errors import InputError, TooLittleData
from classifier.progress import Progress, silent

OVERALL = "all"
COLUMN = "column:"
"""A grouping is OVERALL, one of PERIODS, or this followed by the name of a metadata column."""

MOST_VALUES = 60
FEWEST_TO_TRAIN = 10
_BATCH = 2_000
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


@dataclass
class Census:
    """A study's reports, ready to be grouped. Reports are named by their keys."""

    known: dict[int, str] = field(default_factory=dict)
    # Each estimated report's row in the archive's readings.
    rows: dict[int, int] = field(default_factory=dict)
    uncodable: set[int] = field(default_factory=set)
    # Uncoded reports, where there is no model to estimate them.
    uncounted: int = 0
    withheld: int = 0
    model_labelled: int = 0
    model: str = ""
    dates: dict[datetime.date, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The reports by value, for each column that has few enough values to group by.
    columns: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    archive: Archive = field(init=False)

    def groups(self, by: str) -> dict[str | None, list[int]]:
        """The groups that have a report to count, in order. A report with no date or value is in none."""
        found: dict[Any, list[int]] = defaultdict(list)
        if by == OVERALL:
            found[None] = [*self.known, *self.rows, *self.uncodable]
        elif by in PERIODS:
            for day, reports in self.dates.items():
                found[period_of(day, by)] += reports
        else:
            found |= self.columns[by.removeprefix(COLUMN)]
        counted = [
            name for name, keys in found.items() if any(k in self.known or k in self.rows for k in keys)
        ]
        return {name: found[name] for name in sorted(counted, key=_natural)}

    def estimate(self, name: str | None, reports: Sequence[int]) -> tuple[Group, GroupEstimate]:
        estimate = self.archive.estimate(
            (self.known[key] for key in reports if key in self.known),
            [self.rows[key] for key in reports if key in self.rows],
        )
        uncodable = sum(key in self.uncodable for key in reports)
        return Group(name, estimate.known, estimate.estimated, uncodable), estimate

    def summary(self) -> dict[str, Any]:
        return {
            "reports": len(self.known) + len(self.rows),
            "known": len(self.known),
            "estimated": len(self.rows),
            "uncodable": len(self.uncodable),
            "uncounted": self.uncounted,
            "withheld": self.withheld,
            "model_labelled": self.model_labelled,
            "model": self.model,
        }


def _natural(name: str | None) -> tuple[int, str]:
    """Puts 9 before 10."""
    text = name or ""
    return (len(text), text) if text.isdigit() else (_LONGEST_NAME + 1, text.casefold())


def take_census(
    study: Study, *, source: Study | None = None, without: Collection[int] = (), progress: Progress = silent
) -> Census:
    """Read the references, and have the model of `source` (or the study's own) read the other reports."""
    census = Census()
    references = study.references.filter(task=CODES)
    for key, code, model_labelled in references.values_list("report", "code", "model_labelled"):
        if key in without:
            continue
        if code:
            census.known[key] = code
            census.model_labelled += model_labelled
        else:
            census.uncodable.add(key)
    uncoded, crowded = [], set[str]()
    for batch in _in_batches(study.reports.values_list("pk", "date", "metadata")):
        progress(0, 0)
        for key, day, metadata in batch:
            if key in without:
                census.withheld += 1
                continue
            if day:
                census.dates[day].append(key)
            _file_under_columns(census.columns, crowded, key, metadata)
            if key not in census.known and key not in census.uncodable:
                uncoded.append(key)
    model = _model(study, source or study, census, progress) if uncoded else None
    readings = _read(uncoded, model, census, progress)
    if not census.known and not census.rows:
        raise TooLittleData(
            "No report has a code, and there is no trained model to estimate them. "
            "Code some reports, import codes, or use another study's model."
            if census.uncounted
            else "There is no report to count yet. Import reports, or close the blind sample that holds them."
        )
    census.archive = Archive(scheme_of(study), set(census.known.values()), model, readings)
    return census


def _in_batches(rows: QuerySet[Report, Any]) -> Iterator[list[Any]]:
    """Short reads of rows that start with their key, so that progress can be written in between."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[: 5 * _BATCH]):
        yield batch
        last = batch[-1][0]


def _file_under_columns(
    columns: dict[str, dict[str, list[int]]], crowded: set[str], key: int, metadata: dict[str, Any]
) -> None:
    for name, cell in metadata.items():
        if name in crowded or not isinstance(cell, str | int | float) or not (value := str(cell).strip()):
            continue
        values = columns.setdefault(name, {})
        values.setdefault(value, []).append(key)
        if len(values) > MOST_VALUES or max(len(name), len(value)) > _LONGEST_NAME:
            crowded.add(name)
            del columns[name]


def _model(study: Study, source: Study, census: Census, progress: Progress) -> Model | None:
    """The model in use. The scheme's titles are too poor to count by, so without one, one is trained."""
    version = version_in_use(source, CODES)
    if not version.is_starter:
        model = open_model(version).model
        if tuple(model.codes) != scheme_of(study).axes:
            raise InputError(f'The study "{source}" codes under another kind of scheme than this one.')
        if set(model.held_out) != set(model.codes):
            raise InputError(
                f"The file of {version} has no record of its errors. Train the model in a study."
            )
        census.model = str(version) if source == study else f"{version} of the study {source}"
        return model
    if source != study:
        raise InputError(f'The study "{source}" has no trained model for codes. Train one there first.')
    data = examples(study, CODES)
    if len(set(data.groups.tolist())) < FEWEST_TO_TRAIN:
        return None
    census.model = "a model trained for this estimate"
    return train(data.documents, data.answers, scheme_of(study), groups=data.groups, progress=progress).model


def _read(
    keys: list[int], model: Model | None, census: Census, progress: Progress
) -> dict[str, quantification.Readings]:
    batches = []
    for start in range(0, len(keys), _BATCH):
        progress(start, len(keys))
        documents = []
        reports = Report.objects.filter(pk__in=keys[start : start + _BATCH]).order_by("pk")
        for report in reports.only("text", "sentences", "language"):
            if too_short(report.text):
                census.uncodable.add(report.pk)
            elif model is None:
                census.uncounted += 1
            else:
                census.rows[report.pk] = len(census.rows)
                documents.append(report.document)
        if model and documents:
            batches.append(quantification.read(model, documents))
    return quantification.join(batches)
