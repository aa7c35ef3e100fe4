"""Training a coder, and scoring it on reports that it did not train on."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse

from classifier.codes.coder import MOST_FOR_RIDGE, fit_default, title_coder
from classifier.codes.confusion import LEAST_KEPT
from classifier.codes.decision import calibrate, recalibrated
from classifier.codes.miscoded import suspicion
from classifier.codes.model import HeldOut, Learner, Model
from classifier.codes.paper import fit_paper
from classifier.codes.reliability import score_suggestions
from classifier.codes.scheme import Scheme, too_short
from classifier.codes.suggestion import Coder, CodeSuggestion
from classifier.document import Document
from classifier.errors import InputError, TooLittleData
from classifier.folds import assign_folds, group_reports
from classifier.progress import Progress, silent
from classifier.translation import gettext as _

METHODS = ("default", "paper")
FOLDS = 5
_BATCH = 2_000

Groups = Sequence[Hashable | None] | np.ndarray


class _Fold(NamedTuple):
    """What a coder of all other folds says of one. `codes` are the columns of its `probabilities`, by axis."""

    suggestions: list[CodeSuggestion | None]
    codes: Mapping[str, Sequence[str]]
    probabilities: dict[str, sparse.csr_array]


@dataclass(frozen=True, slots=True)
class Trained:
    """A model, and for each report given: its out-of-fold suggestion and the evidence against its code."""

    model: Model
    out_of_fold: list[CodeSuggestion | None]
    miscoded: list[float | None]
    scores: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Examples:
    """The reports that can be learned from. `rows` are their places among those given."""

    rows: list[int]
    documents: list[Document]
    codes: list[str]
    groups: np.ndarray


def fit(
    documents: Sequence[Document],
    codes: Sequence[str],
    scheme: Scheme,
    *,
    method: str = "default",
    groups: Groups | None = None,
    n_jobs: int | None = None,
) -> Learner:
    """One coder, with no cross-validation. `groups` names each report's patient, where known."""
    _check_method(method)
    examples = usable_examples(documents, codes, scheme, groups)
    return _fit(examples, np.arange(len(examples.rows)), scheme, method, n_jobs)


def train(
    documents: Sequence[Document],
    codes: Sequence[str],
    scheme: Scheme,
    *,
    method: str = "default",
    groups: Groups | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> Trained:
    """A coder of all the reports, cross-validated in folds that part neither groups nor identical texts."""
    _check_method(method)
    examples = usable_examples(documents, codes, scheme, groups)
    if len(set(examples.groups.tolist())) < 2:
        raise TooLittleData(
            _("Training needs at least two coded reports that differ, from different patients.")
        )
    folds = assign_folds(examples.groups, FOLDS)
    tested = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    steps = len(tested) + 1
    progress(0, steps)
    tasks = (delayed(_try_fold)(examples, rows, scheme, method) for rows in tested)
    results: list[_Fold] = []
    for result in Parallel(n_jobs=n_jobs, return_as="generator")(tasks):
        results.append(result)
        progress(len(results), steps)
    learner = _fit(examples, np.arange(len(folds)), scheme, method, n_jobs)

    order = np.argsort(np.concatenate(tested))
    # Only reports that are too short get no suggestion, and those are not among the examples.
    in_fold_order = [suggestion for fold in results for suggestion in fold.suggestions if suggestion]
    suggestions = [in_fold_order[row] for row in order]
    calibration = calibrate(suggestions, examples.codes, scheme) if method == "paper" else None
    if calibration:
        suggestions = [recalibrated(suggestion, calibration) for suggestion in suggestions]
    held_out = {}
    for axis in scheme.axes:
        columns = {code: column for column, code in enumerate(learner.codes[axis])}
        truth = np.array([columns[scheme.parts(code)[axis]] for code in examples.codes], dtype=np.int32)
        blocks = [_in_columns(fold.codes[axis], fold.probabilities[axis], columns) for fold in results]
        held_out[axis] = HeldOut(truth, sparse.vstack(blocks, format="csr")[order])
    suspicions = suspicion(examples.codes, suggestions, held_out, learner.codes, scheme)
    scores = score_suggestions(suggestions, examples.codes, scheme)
    scores |= {"folds": len(tested), "too_short": len(documents) - len(folds)}
    out_of_fold: list[CodeSuggestion | None] = [None] * len(documents)
    miscoded: list[float | None] = [None] * len(documents)
    for row, suggestion, doubt in zip(examples.rows, suggestions, suspicions, strict=True):
        out_of_fold[row], miscoded[row] = suggestion, doubt
    progress(steps, steps)
    return Trained(Model(learner, held_out, calibration), out_of_fold, miscoded, scores)


def score(model: Coder, documents: Sequence[Document], codes: Sequence[str]) -> dict[str, Any]:
    """A finished coder's scores, which mean something only on reports that it was not trained on.

    They are those of `Trained.scores`, without `folds`.
    """
    examples = usable_examples(documents, codes, model.scheme, groups=None)
    suggestions = [suggestion for suggestion in model.suggest(examples.documents) if suggestion]
    if not suggestions:
        raise TooLittleData(_("This coder suggests nothing, since its scheme has no titles."))
    scores = score_suggestions(suggestions, examples.codes, model.scheme)
    return {**scores, "too_short": len(documents) - len(suggestions)}


def starter_model(scheme: Scheme | None = None) -> Model:
    """The coder for a study that has no labels yet. It goes by the titles of `scheme`, or of the ACR outline."""
    return Model(title_coder(scheme or Scheme.acr()), held_out={})


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(_('There is no method "{method}". Choose default or paper.').format(method=method))


def usable_examples(
    documents: Sequence[Document], codes: Sequence[str], scheme: Scheme, groups: Groups | None
) -> _Examples:
    if len(codes) != len(documents) or (groups is not None and len(groups) != len(documents)):
        raise InputError(_("Each report needs exactly one code, and one group if there are groups."))
    standard = {code: scheme.check(code) for code in dict.fromkeys(codes)}
    rows = [row for row, document in enumerate(documents) if not too_short(document.text)]
    if not rows:
        raise TooLittleData(_("No coded report has more than four words, so there is nothing to learn from."))
    kept = [documents[row] for row in rows]
    patients = None if groups is None else [groups[row] for row in rows]
    together = group_reports([document.text for document in kept], patients)
    return _Examples(rows, kept, [standard[codes[row]] for row in rows], together)


def _fit(examples: _Examples, rows: np.ndarray, scheme: Scheme, method: str, n_jobs: int | None) -> Learner:
    documents, codes = [examples.documents[row] for row in rows], [examples.codes[row] for row in rows]
    if method == "paper":
        return fit_paper(documents, codes, scheme, n_jobs)
    # Folds use the final coder's learner, or their scores would describe another model.
    large, final = len(examples.rows) > MOST_FOR_RIDGE, len(rows) == len(examples.rows)
    return fit_default(documents, codes, scheme, examples.groups[rows], large=large, explain=final)


def _try_fold(examples: _Examples, tested: np.ndarray, scheme: Scheme, method: str) -> _Fold:
    """The suggestions and each axis's probabilities for some reports, from a coder of all the others."""
    learner = _fit(examples, np.setdiff1d(np.arange(len(examples.rows)), tested), scheme, method, 1)
    documents = [examples.documents[row] for row in tested]
    blocks: dict[str, list[sparse.csr_array]] = {axis: [] for axis in scheme.axes}
    for start in range(0, len(documents), _BATCH):
        for axis, found in learner.probabilities(documents[start : start + _BATCH]).items():
            kept = np.where(found >= LEAST_KEPT, found, 0).astype(np.float16).astype(np.float32)
            blocks[axis].append(sparse.csr_array(kept))
    probabilities = {axis: sparse.vstack(blocks[axis], format="csr") for axis in scheme.axes}
    return _Fold(learner.suggest(documents), learner.codes, probabilities)


def _in_columns(
    codes: Sequence[str], probabilities: sparse.csr_array, columns: dict[str, int]
) -> sparse.csr_array:
    """A fold's probabilities in the columns of the final coder, which knows every code that a fold's does."""
    moved = np.array([columns[code] for code in codes], dtype=np.int32)[probabilities.indices]
    parts = (probabilities.data, moved, probabilities.indptr)
    return sparse.csr_array(parts, shape=(probabilities.shape[0], len(columns)))
