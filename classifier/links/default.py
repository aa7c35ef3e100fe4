"""Radloom's own link model: two passes of an SVM, leaning on the starter model while labels are few."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.document import Document
from classifier.links import default_features
from classifier.links.calibration import fit_logistic, fit_platt
from classifier.links.context import context_features
from classifier.links.instances import Instances, fingerprints
from classifier.links.language_models import LanguageModels, cross_fitted_features, fit_language_models
from classifier.links.model import LinkModel
from classifier.links.svm import KernelSVM, Settings, fit_svm

# The features share one scale as they are. Standardising would inflate the rare ones, and the linear
# part of the kernel is what carries over to a kind of report that training lacked.
_FIRST_PASS = Settings(cost=0.1, linear=1.0)
_SECOND_PASS = Settings(cost=0.75, gamma=0.05, linear=0.04, basis_size=300)
_CALIBRATION_FOLDS = 3
_EASY_MARGIN = -1.2
_MOST_EASY_ROWS = 20_000
_STARTER_WORTH = 40
"""Before the labels have had their say, the starter counts as much as this many of a study's reports."""

THRESHOLD = 0.4
"""On calibrated probabilities, F peaks at a threshold of half its own best value (about 0.8 here)."""


@dataclass(frozen=True)
class TwoPasses:
    first: KernelSVM
    second: KernelSVM

    def margins(self, instances: Instances, features: np.ndarray) -> np.ndarray:
        context = context_features(instances, self.first.margins(features))
        return self.second.margins(np.column_stack([features, context]))


@dataclass(frozen=True)
class DefaultModel(LinkModel):
    language_models: LanguageModels
    passes: TwoPasses
    platt: np.ndarray
    starter: "DefaultModel | None" = None
    blend: np.ndarray | None = None  # weights of this model's log odds, the starter's, and 1
    seen: np.ndarray | None = None  # fingerprints of the training reports; only a starter keeps them

    method = "default"
    describe = staticmethod(default_features.describe)

    @property
    def threshold(self) -> float:
        return THRESHOLD

    def has_seen(self, document: Document) -> bool:
        return bool(self.rows_seen(np.array([fingerprints(document)]))[0])

    def rows_seen(self, prints: np.ndarray) -> np.ndarray:
        return np.isin(prints, () if self.seen is None else self.seen).sum(axis=1) > 0

    def log_odds(self, instances: Instances) -> np.ndarray:
        features = _with_words(instances, self.language_models.features(instances))
        own = self.platt[0] * self.passes.margins(instances, features) + self.platt[1]
        if self.starter is None or self.blend is None:
            return own
        blended = self.blend[0] * own + self.blend[1] * self.starter.log_odds(instances) + self.blend[2]
        # The starter would give away the labels of its own training reports.
        return np.where(self.starter.rows_seen(instances.fingerprints), own, blended)

    def parts(self) -> dict[str, Any]:
        parts = {
            "columns": default_features.COLUMNS,
            "words": self.language_models.words,
            "ratios": self.language_models.ratios,
            "platt": self.platt,
            "blend": self.blend,
            "seen": self.seen,
            **self.passes.first.parts("first"),
            **self.passes.second.parts("second"),
        }
        # A copy, so that an upgrade with a new starter leaves this model's suggestions as they were.
        starter = self.starter.parts() if self.starter else {}
        return parts | {f"starter.{name}": part for name, part in starter.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> "DefaultModel":
        if parts["columns"] != default_features.COLUMNS:
            raise ValueError("The model was trained on other features.")
        starter = {k.removeprefix("starter."): v for k, v in parts.items() if k.startswith("starter.")}
        return cls(
            LanguageModels(parts["words"], parts["ratios"]),
            TwoPasses(KernelSVM.from_parts(parts, "first"), KernelSVM.from_parts(parts, "second")),
            parts["platt"],
            cls.from_parts(starter) if starter else None,
            parts["blend"],
            parts["seen"],
        )


def fit_default(
    instances: Instances, labels: np.ndarray, starter: DefaultModel | None = None
) -> DefaultModel:
    features = _with_words(instances, cross_fitted_features(instances, labels))
    margins, held_out = np.zeros(len(labels)), np.zeros(len(labels), dtype=bool)
    for train, test in instances.splits(_CALIBRATION_FOLDS):
        passes = _fit_passes(instances.take(train), features[train], labels[train])
        margins[test], held_out[test] = passes.margins(instances.take(test), features[test]), True
    calibrating = held_out & instances.trusted()
    platt = fit_platt(margins[calibrating], labels[calibrating])
    blend = None
    if starter is not None:
        own = platt[0] * margins + platt[1]
        blend = _fit_blend(instances, labels, own, starter, calibrating)
    language_models = fit_language_models(instances, labels)
    return DefaultModel(language_models, _fit_passes(instances, features, labels), platt, starter, blend)


def _with_words(instances: Instances, ratios: np.ndarray) -> np.ndarray:
    # Summed log ratios grow with a sentence's length; this brings them to the other features' scale.
    return np.column_stack([instances.features, (np.arcsinh(ratios) / 2).astype(np.float32)])


def _fit_passes(instances: Instances, features: np.ndarray, labels: np.ndarray) -> TwoPasses:
    first = fit_svm(features, labels, _FIRST_PASS)
    margins = first.margins(features)
    context = context_features(instances, margins)
    # Pairs far outside the margin carry no loss, so a large study can do without most of them.
    easy = np.random.default_rng(0).permutation(np.flatnonzero((margins < _EASY_MARGIN) & ~labels))
    kept = np.delete(np.arange(len(labels)), easy[_MOST_EASY_ROWS:])
    return TwoPasses(
        first, fit_svm(np.column_stack([features[kept], context[kept]]), labels[kept], _SECOND_PASS)
    )


def _fit_blend(
    instances: Instances, labels: np.ndarray, own: np.ndarray, starter: DefaultModel, rows: np.ndarray
) -> np.ndarray:
    reports = len(np.unique(instances.report))
    share = reports / (reports + _STARTER_WORTH)
    prior = np.array([share, 1 - share, 0])
    rows = rows & ~starter.rows_seen(instances.fingerprints)
    if not rows.any():
        return prior
    inputs = np.column_stack([own[rows], starter.log_odds(instances.take(rows))])
    return fit_logistic(inputs, labels[rows], prior, strength=10.0)
