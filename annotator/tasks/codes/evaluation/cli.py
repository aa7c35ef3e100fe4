"""`evaluate --task codes`."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotator.tasks.codes.evaluation.queries import ONE_METHOD
from annotator.tasks.parts import Evaluation
from annotator.templatetags.radloom import score


class CodeEvaluation(Evaluation):
    def job(self, options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        return ONE_METHOD, {name: options[name] for name in ("method", "folds", "fold_column")}

    def describe(self, result: Mapping[str, Any]) -> Iterator[str]:
        if result.get("several_codes"):
            yield (
                f"Sets of codes: micro-F1 {score(result['micro_f1'])}, precision {score(result['precision'])}, "
                f"recall {score(result['recall'])}, identical {score(result['accuracy'])}, "
                f"same main code {score(result['main_code'])}"
            )
        first = "first choice right" if result.get("several_codes") else "exact"
        for axis in result["axes"]:
            row = result[axis]
            yield (
                f"{axis.capitalize()}: micro-F1 {score(row['micro_f1'])}, macro-F1 {score(row['macro_f1'])}, "
                f"{first} {score(row['top1'])}, in the top five {score(row['top5'])}"
            )
        yield from result["notes"]
