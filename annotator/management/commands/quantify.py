from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotator.features.trends.actions import JOBS, take_census
from annotator.features.trends.answers.census import STARTER, UNCORRECTED_MODEL
from annotator.features.trends.answers.taking import take_answer_census
from annotator.features.trends.queries import has_dates
from annotator.features.trends.shares import COLUMN, MOST_VALUES, OVERALL, Census, Grouped
from annotator.management.base import RadloomCommand, progress_bar, study_named
from annotator.models import Study
from annotator.queries.blinding import blind_sample_reports
from annotator.tasks.codes import CODES
from annotator.tasks.questions import QUESTIONS
from classifier.codes.quantification import METHODS, PERIODS, Shares
from classifier.errors import InputError
from classifier.questions.form import NUMBER
from classifier.questions.quantification import Estimate, Estimator

_UNCORRECTED = {
    STARTER: "the untrained starter",
    UNCORRECTED_MODEL: "a model that was tested on too few answers",
}


class Command(RadloomCommand):
    help = "Estimate the share of every code or answer, overall or by period, with 95 percent intervals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's short name")
        parser.add_argument("--task", choices=list(JOBS), default=CODES)
        parser.add_argument("--model-from", metavar="STUDY", help="estimate with that study's model")
        grouping = parser.add_mutually_exclusive_group()
        grouping.add_argument("--by", choices=PERIODS)
        grouping.add_argument("--column", metavar="NAME", help="group by a metadata column instead")
        parser.add_argument(
            "--method",
            choices=METHODS,
            default=METHODS[0],
            help="default corrects for shifting prevalence; paper counts the model's first choices",
        )

    def run(self, **options: Any) -> Any:
        study = study_named(options["study"])
        source = study_named(options["model_from"]) if options["model_from"] else None
        if options["by"] and not has_dates(study):
            raise InputError(f'No report of "{study}" has a date. Import a date column, or leave out --by.')
        if options["task"] == QUESTIONS:
            return self._answers(study, source, options)
        with progress_bar("Estimating") as progress:
            census = take_census(study=study, source=source, progress=progress)
            groups = census.groups(_grouping(census, options["by"], options["column"]))
            periods: list[dict[str, Any]] = []
            estimates: list[dict[str, Any]] = []
            for done, (name, reports) in enumerate(groups.items()):
                progress(done, len(groups))
                group, found = census.estimate(name, reports)
                counts = {key: getattr(group, key) for key in ("reports", "known", "estimated", "uncodable")}
                periods.append({"period": name, **counts})
                estimates += _estimates(census, name, found.shares[options["method"]])
        summary = census.summary()
        summary["ungrouped"] = summary["reports"] - sum(period["reports"] for period in periods)
        self._say_what_was_counted(study, CODES, summary, by_period=bool(options["by"]))
        return {**summary, "method": options["method"], "periods": periods, "estimates": estimates}

    def _answers(self, study: Study, source: Study | None, options: dict[str, Any]) -> dict[str, Any]:
        with progress_bar("Estimating") as progress:
            census = take_answer_census(study=study, source=source, progress=progress)
        groups = census.groups(_grouping(census, options["by"], options["column"]))
        estimates = [
            row
            for name, reports in groups.items()
            for estimator, found in zip(census.estimators, census.estimates(reports), strict=True)
            for row in _answer_estimates(estimator, name, found, options["method"])
        ]
        summary = census.summary()
        summary["ungrouped"] = summary["reports"] - sum(map(len, groups.values()))
        self._say_what_was_counted(study, QUESTIONS, summary, by_period=bool(options["by"]))
        for basis, words in _UNCORRECTED.items():
            if names := [each["name"] for each in summary["questions"] if each["rests_on"] == basis]:
                self.stderr.write(
                    f"These rest on {words}, whose errors the intervals leave out: {', '.join(names)}."
                )
        return {**summary, "method": options["method"], "estimates": estimates}

    def _say_what_was_counted(
        self, study: Study, task: str, summary: dict[str, Any], *, by_period: bool
    ) -> None:
        if summary.get("uncounted"):
            self.stderr.write(
                f"No model is trained, so {summary['uncounted']:,} uncoded reports are left out."
            )
        if blind := len(set(blind_sample_reports(study, task))):
            self.stderr.write(
                f"This counts the reports of open blind samples ({blind:,}), which the page leaves out."
            )
        if summary["ungrouped"]:
            missing = "date" if by_period else "value in that column"
            self.stderr.write(f"{summary['ungrouped']:,} reports have no {missing} and are left out.")

    def describe(self, result: Any) -> str:
        if "questions" in result:
            return "\n".join([f"{result['reports']:,} reports.", *map(_answer_line, result["estimates"])])
        lines = [
            f"{result['reports']:,} reports: {result['known']:,} coded, {result['estimated']:,} estimated. "
            f"{result['uncodable']:,} more cannot be coded."
        ]
        for row in result["estimates"]:
            if row["depth"] == 1 and row["share"] >= 0.0005:
                figures = f"{row['share']:6.1%} ({row['low']:.1%} to {row['high']:.1%})"
                place = f"{row['period'] or ''}  {row['axis']:9}  {row['code']:8}".lstrip()
                lines.append(f"{place}  {figures:26}{row['title']}".rstrip())
        return "\n".join([*lines, "This is the first level of the tree. Add --json for every code."])


def _grouping(census: Grouped, by: str | None, column: str | None) -> str:
    if column is None:
        return by or OVERALL
    same = [name for name in census.columns if name.casefold() == column.casefold()]
    if not same:
        known = f" These have: {', '.join(sorted(census.columns))}." if census.columns else ""
        raise InputError(f'There is no column "{column}" with {MOST_VALUES} values or fewer.{known}')
    return COLUMN + (column if column in same else same[0])


def _estimates(census: Census, period: str | None, shares: dict[str, Shares]) -> Iterator[dict[str, Any]]:
    scheme = census.archive.scheme
    for axis, nodes in census.archive.nodes.items():
        for node, share, low, high in zip(nodes, *(part.tolist() for part in shares[axis]), strict=True):
            yield {
                "axis": axis,
                "code": node,
                "title": scheme.title(axis, node),
                "depth": len(scheme.path(axis, node)),
                "period": period,
                "share": share,
                "low": low,
                "high": high,
            }


def _answer_estimates(
    estimator: Estimator, period: str | None, found: Estimate, method: str
) -> Iterator[dict[str, Any]]:
    if not found.known and not found.estimated:
        return
    is_number = estimator.question.kind == NUMBER
    for answer, value, low, high in zip(
        estimator.nodes, *(part.tolist() for part in found.shares[method]), strict=True
    ):
        yield {
            "question": estimator.question.name,
            "answer": None if is_number else answer,
            "period": period,
            "mean" if is_number else "share": value,
            "low": low,
            "high": high,
            "known": found.known,
            "estimated": found.estimated,
        }


def _answer_line(row: dict[str, Any]) -> str:
    if "mean" in row:
        figures = f"mean {row['mean']:.4g} ({row['low']:.4g} to {row['high']:.4g})"
    else:
        figures = f"{row['answer']} {row['share']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
    return f"{row['period'] or ''}  {row['question']}: {figures}".lstrip()
