from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from typing import Any

from annotator.jobs.run import run_now
from annotator.management.base import RadloomCommand, add_study_and_task, progress_bar, study_named
from annotator.queries.blinding import blind_sample_reports
from annotator.tasks.codes import CODES
from annotator.tasks.links import LINKS
from annotator.tasks.links.evaluation import figures
from annotator.tasks.links.evaluation.queries import PROTOCOL, TRANSFER
from annotator.templatetags.radloom import score
from classifier.errors import InputError
from classifier.links import METHODS

Result = Mapping[str, Any]


class Command(RadloomCommand):
    help = "Score a method on a study's references by cross-validation. The model in use stays as it is."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_study_and_task(parser)
        parser.add_argument("--method", choices=METHODS, default="default")
        folds = parser.add_mutually_exclusive_group()
        folds.add_argument("--folds", type=int, metavar="N", help="the number of folds (for links, 12)")
        folds.add_argument("--fold-column", metavar="NAME", help="the metadata column that names the folds")
        links = parser.add_argument_group(
            "for links", "These try both methods, and fill the evaluation page."
        )
        links.add_argument(
            "--protocol", action="store_true", help="the whole protocol, with nested feature selection"
        )
        links.add_argument("--test-on", metavar="SAMPLE", help="compare with each reader of this sample")
        links.add_argument(
            "--train-on", nargs="+", default=[], metavar="SAMPLE", help="with --test-on; by default, all else"
        )

    def run(self, **options: Any) -> Result:
        study, method = study_named(options["study"]), options["method"]
        kind, arguments = _job_for(options)
        title = f"Evaluating {options['task']}"
        with progress_bar(title) as watch:
            result = run_now(study=study, kind=kind, title=title, arguments=arguments, watch=watch)
        if kind == PROTOCOL:
            # The paper's headline is the nested figure, since its features are chosen from the data.
            return {**_headline(result["selection" if method == "paper" else method]), **result}
        if kind == TRANSFER:
            scores = result[method]
            return {**_headline(scores["mean"] or scores["reference"] or scores["annotators"][0]), **result}
        if options["task"] == LINKS and blind_sample_reports(study, LINKS).exists():
            self.stderr.write(
                "This includes the references of open blind samples, which the page leaves out."
            )
        return result

    def describe(self, result: Result) -> str:
        if "f" not in result:
            return "\n".join([*_code_lines(result), *result["notes"]])
        if "selection" in result:
            lines = _protocol_lines(result)
        else:
            lines = _transfer_lines(result) if "test" in result else _link_lines(result)
        caveats = [
            result["model_labelled"]
            and f"{result['model_labelled']:,} of the references are model-labelled.",
            result["assisted"] and "Assisted: suggestions were on screen for some, which flatters the model.",
        ]
        return "\n".join([*lines, *filter(None, caveats)])


def _job_for(options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    folds = {"folds": options["folds"], "fold_column": options["fold_column"]}
    if options["folds"] is not None and options["folds"] < 2:
        raise InputError("--folds must be 2 or more.")
    if options["train_on"] and not options["test_on"]:
        raise InputError("--train-on needs --test-on, the sample to test on.")
    if options["task"] == CODES:
        if options["protocol"] or options["test_on"]:
            raise InputError("--protocol and --test-on are for --task links.")
        return "code_evaluation.evaluate", {"method": options["method"], **folds}
    if options["test_on"]:
        if options["protocol"] or any(folds.values()):
            raise InputError("--test-on has no folds. Leave out --protocol, --folds and --fold-column.")
        return TRANSFER, {"train": options["train_on"], "test": options["test_on"]}
    if options["protocol"]:
        return PROTOCOL, folds
    return "link_evaluation.evaluate", {"method": options["method"], **folds}


def _headline(scores: Result) -> dict[str, Any]:
    return {key: scores[key] for key in ("precision", "recall", "f", "kappa", "assisted") if key in scores}


def _measures(row: Result) -> str:
    line = f"precision {score(row['precision'])}, recall {score(row['recall'])}, F {score(row['f'])}"
    if row.get("f_low") is not None:
        line += f" (95% interval {score(row['f_low'])} to {score(row['f_high'])})"
    return f"{line}, kappa {score(row['kappa'])}"


def _link_lines(result: Result) -> Iterator[str]:
    yield f"{result['folds']} folds, {result['scored_reports']:,} reports scored: {_measures(result)}"
    if result["on_assisted"]:
        yield f"Apart, the {result['assisted_reports']:,} assisted reports: {_measures(result['on_assisted'])}"


def _protocol_lines(result: Result) -> Iterator[str]:
    for row in result["selection"]["by_fold"]:
        yield f"Fold {row['fold']} chose {', '.join(row['families'])}: {_measures(row)}"
    for title, row in figures.summary(result):
        yield f"{title}: {_measures(row)}"
    yield "The charts are on the study's page, under Models, Link evaluation."


def _transfer_lines(result: Result) -> Iterator[str]:
    yield f"Trained on {result['trained_on']:,} reports, tested on {result['tested_on']:,} of {result['test']}."
    for method, title in figures.METHOD_TITLES.items():
        yield f"{title}, against:"
        for row in figures.transfer_rows(result[method]):
            yield f"  {row['name']}: {_measures(row)}"


def _code_lines(result: Result) -> Iterator[str]:
    for axis, row in result.items():
        if isinstance(row, Mapping) and "top1" in row:
            yield (
                f"{axis.capitalize()}: micro-F1 {score(row['micro_f1'])}, macro-F1 {score(row['macro_f1'])}, "
                f"exact {score(row['top1'])}, in the top five {score(row['top5'])}"
            )
