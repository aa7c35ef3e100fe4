"""Cross-validating the coders on a study's references."""

import hashlib
from collections.abc import Hashable, Sequence
from typing import Any

from annotator.actions.jobs import store_analysis
from annotator.actions.training import ENOUGH_UNASSISTED
from annotator.jobs.kinds import job
from annotator.jobs.run import Run
from annotator.queries import staleness
from annotator.queries.blinding import blind_sample_reports
from annotator.queries.learning import Examples, examples
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from classifier.codes import evaluation
from classifier.codes.training import METHODS
from classifier.errors import InputError, TooLittleData
from classifier.progress import Progress

ANALYSIS = "code-evaluation"


@job("code_evaluation.evaluate")
def evaluate(run: Run) -> dict[str, Any]:
    """One `method`, in a number of `folds`, by a `fold_column`, or on the `paper_split`."""
    return _evaluate(run, [run.arguments.get("method") or METHODS[0]])[0]


@job("code_evaluation.compare")
def compare(run: Run) -> dict[str, Any]:
    """Both learners on the same folds."""
    return {"reports": _evaluate(run, METHODS)[0]["reports"]}


def _evaluate(run: Run, methods: Sequence[str]) -> list[dict[str, Any]]:
    made_from = staleness.basis(run.study, CODES, staleness.REFERENCES)
    data, notes = _examples(run)
    folds, protocol = _folds(data, run.arguments, notes)
    scored = _scored(data, notes)
    identity = [(report.pk, code) for report, code in zip(data.reports, data.answers, strict=True)]
    # Two results stand side by side only if this is the same.
    basis = hashlib.sha256(repr((identity, folds, scored)).encode()).hexdigest()[:16]
    documents, results = data.documents, []
    for step, method in enumerate(methods):
        result = evaluation.evaluate(
            documents,
            data.answers,
            scheme_of(run.study),
            method=method,
            folds=folds,
            groups=data.groups.tolist(),
            scored=scored,
            progress=_part_of(run.progress, step, len(methods)),
        )
        moved = f"{result['moved']:,} reports joined the fold of an identical text or of the same patient."
        result |= {"protocol": protocol.format(folds=result["folds"]), "basis": basis}
        result["notes"] = [*notes, moved] if result["moved"] else notes
        stored = {**result, staleness.BASIS: made_from}
        with run.writing():
            store_analysis(study=run.study, kind=ANALYSIS, name=method, data=stored, author=run.actor)
        results.append(result)
    return results


def _part_of(progress: Progress, step: int, steps: int) -> Progress:
    return lambda done, total: progress(step * total + done, steps * total)


def _examples(run: Run) -> tuple[Examples, list[str]]:
    everything, withheld = (
        examples(run.study, CODES, held_out=True),
        set(blind_sample_reports(run.study, CODES)),
    )
    references = [each for each in everything.references if each.report_id not in withheld]
    notes = []
    if blind := len(everything) - len(references):
        notes.append(f"{blind:,} coded reports are left out until their blind sample is closed.")
    if len(references) < 2:
        advice = " ".join(notes) or "Code some reports, or import a file with a code column."
        raise TooLittleData(f"Evaluation needs at least two coded reports of more than four words. {advice}")
    if labelled := sum(each.model_labelled for each in references):
        notes.append(f"{labelled:,} of the {len(references):,} reference codes are model-labelled.")
    return Examples(CODES, [each.report for each in references], references), notes


def _folds(
    data: Examples, arguments: dict[str, Any], notes: list[str]
) -> tuple[int | Sequence[Hashable | None], str]:
    """What `evaluation.evaluate` takes as folds, and the protocol in words."""
    if arguments.get("paper_split"):
        split = evaluation.paper_split([report.digest for report in data.reports], data.groups.tolist())
        return split, "a random third to train, the rest to test"
    column = arguments.get("fold_column")
    if not column:
        folds = evaluation.FOLDS if arguments.get("folds") is None else arguments["folds"]
        return folds, "{folds}-fold cross-validation"
    names = sorted({name for report in data.reports for name in report.metadata})
    same = [name for name in names if name.casefold() == column.casefold()]
    if not same:
        known = f"There are: {', '.join(names[:20])}." if names else "They have no extra columns."
        raise InputError(f'No coded report has a column "{column}". {known}')
    name = column if column in same else same[0]
    cells = [report.metadata.get(name) for report in data.reports]
    labels = [None if cell is None else str(cell).strip() or None for cell in cells]
    if missing := labels.count(None):
        notes.append(f'{missing:,} reports have nothing in "{name}", so they train and are never tested.')
    return labels, "{folds} folds given by a column"


def _scored(data: Examples, notes: list[str]) -> list[bool] | None:
    """A code chosen with a suggestion on screen flatters the model, so others are scored where possible."""
    unassisted = [not each.assisted for each in data.references]
    assisted = len(unassisted) - sum(unassisted)
    if not assisted:
        return None
    if sum(unassisted) >= ENOUGH_UNASSISTED:
        notes.append(
            f"{assisted:,} codes were chosen with suggestions on screen. They train but are not scored."
        )
        return unassisted
    notes.append(f"{assisted:,} codes were chosen with suggestions on screen, which flatters these scores.")
    return None
