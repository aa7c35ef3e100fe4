"""A trained coder with its out-of-fold record, and the opening of model files."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import delayed, effective_n_jobs
from scipy import sparse

from classifier import modelfile
from classifier.codes import coder, paper
from classifier.codes.decision import Calibration, recalibrated
from classifier.codes.several import coder as several_coder
from classifier.codes.suggestion import Coder, CodeSuggestion, Span, evidence_for
from classifier.document import Document
from classifier.errors import BadModelFile
from classifier.modelfile import require
from classifier.parallel import Parallel
from classifier.translation import gettext as _

AnyCoder = coder.DefaultCoder | paper.PaperCoder | several_coder.SetCoder
_READERS: dict[str, Callable[..., AnyCoder]] = {
    coder.KIND: coder.load_default,
    paper.KIND: paper.load_paper,
    several_coder.KIND: several_coder.load_set_coder,
}
_LEAST_SHARE = coder.BATCH
_PROBE = Document("Opening a model tries it on this one short report.")


class HeldOut(NamedTuple):
    """One axis's record of the training reports, each scored by a model that never saw it.

    `truth` is the column of each report's main code. `probabilities` is (reports, codes), without the tiniest entries.
    """

    truth: np.ndarray
    probabilities: sparse.csr_array


class Model:
    """A `Coder` that also knows how it erred in training, which quantification corrects for.

    `calibration` is for the paper's learner, whose own confidences are far too high.
    """

    def __init__(
        self, learner: AnyCoder, held_out: Mapping[str, HeldOut], calibration: Calibration | None = None
    ) -> None:
        self.learner, self.held_out, self.calibration = learner, held_out, calibration
        self.scheme, self.method, self.codes = learner.scheme, learner.method, learner.codes
        self.several = learner.several
        self.counts = {
            axis: np.bincount(found.truth, minlength=len(self.codes[axis]))
            for axis, found in held_out.items()
        }

    def suggest(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        suggestions = self.learner.suggest(documents)
        if self.calibration is None:
            return suggestions
        return [suggestion and recalibrated(suggestion, self.calibration) for suggestion in suggestions]

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        return self.learner.probabilities(documents)

    def evidence(self, document: Document, code: str) -> list[Span]:
        return self.learner.evidence(document, code)

    def typical_words(self, axis: str, code: str) -> list[str]:
        return self.learner.typical_words(axis, code)

    def to_bytes(self) -> bytes:
        header, arrays = self.learner.to_parts()
        header["recalibration"] = self.calibration
        for axis, (truth, probabilities) in self.held_out.items():
            arrays[f"held_{axis}_truth"] = truth
            arrays[f"held_{axis}_values"] = probabilities.data.astype(np.float16)
            arrays[f"held_{axis}_columns"] = probabilities.indices
            arrays[f"held_{axis}_starts"] = probabilities.indptr
        return modelfile.pack(self.learner.kind, header, arrays)


def suggest_in_parallel(
    model: Coder, documents: Sequence[Document], n_jobs: int | None = None
) -> list[CodeSuggestion | None]:
    """`model.suggest`, shared out among joblib's workers."""
    workers = min(effective_n_jobs(n_jobs), len(documents) // _LEAST_SHARE)
    if workers < 2:
        return model.suggest(documents)
    bare = Model(model.learner, {}, model.calibration) if isinstance(model, Model) else model
    # Whole batches, so that each report is computed just as it would be in one process.
    size = math.ceil(len(documents) / (workers * _LEAST_SHARE)) * _LEAST_SHARE
    tasks = (delayed(bare.suggest)(documents[i : i + size]) for i in range(0, len(documents), size))
    return [suggestion for share in Parallel(n_jobs=n_jobs)(tasks) for suggestion in share]


def load_coder(data: bytes) -> Model:
    """Open the file of any coder. `held_out` is empty unless the coder came from `train`."""
    header, arrays = modelfile.unpack(data)
    if header.get("kind") not in tuple(_READERS):
        raise BadModelFile(_("This model file does not hold a model for codes."))
    with modelfile.refusing_damage():
        learner = _READERS[header["kind"]](header, arrays)
        held_out = {}
        if any(name.startswith("held_") for name in arrays):
            held_out = {axis: _held_out(arrays, axis, len(codes)) for axis, codes in learner.codes.items()}
        model = Model(learner, held_out, header.get("recalibration"))
        _try_out(model)
    return model


def _try_out(model: Model) -> None:
    """Parts that do not fit each other should fail here, not under a reader."""
    scheme = model.scheme
    require(all(scheme.is_legal(axis, code) for axis, codes in model.codes.items() for code in codes))
    areas = [{scheme.path(axis, code)[0] for code in codes} for axis, codes in model.codes.items()]
    require(all(each == areas[0] for each in areas))
    require(len({len(found.truth) for found in model.held_out.values()}) <= 1)
    (suggestion,) = model.suggest([_PROBE])
    if suggestion is None:
        require(model.method == "titles")
        return
    require(0 <= suggestion.confidence <= 1)
    for axis, found in model.probabilities([_PROBE]).items():
        require(found.shape == (1, len(model.codes[axis])) and np.isfinite(found).all())
    evidence_for(model, _PROBE, suggestion.code)


def _held_out(arrays: Mapping[str, Any], axis: str, codes: int) -> HeldOut:
    truth, values, columns, starts = (
        arrays[f"held_{axis}_{name}"] for name in ("truth", "values", "columns", "starts")
    )
    probabilities = sparse.csr_array((values.astype(np.float32), columns, starts), shape=(len(truth), codes))
    modelfile.check_sparse(probabilities)
    require(truth.max(initial=0) < codes)
    return HeldOut(truth, probabilities)
