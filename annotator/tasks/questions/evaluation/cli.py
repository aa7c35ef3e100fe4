"""`evaluate --task questions`."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotator.tasks.parts import Evaluation
from annotator.tasks.questions.evaluation.queries import JOB
from annotator.templatetags.radloom import score
from classifier.errors import InputError


class QuestionEvaluation(Evaluation):
    def job(self, options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        if options["method"] != "default":
            raise InputError(f'There is no method "{options["method"]}" for questions. Leave out --method.')
        return JOB, {name: options[name] for name in ("folds", "fold_column")}

    def describe(self, result: Mapping[str, Any]) -> Iterator[str]:
        yield (
            f"Micro-F {score(result['f'])} (precision {score(result['precision'])}, recall {score(result['recall'])}) "
            f"on {result['reports']:,} reports. By names and terms alone: {score(result['untrained']['f'])}."
        )
        for name in result["order"]:
            row = result["questions"][name]
            yield f"{name}: F {score(row['f'])}, right {score(row['accuracy'])}, answered in {row['reports']:,}"
        yield from result["notes"]
