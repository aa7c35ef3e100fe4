"""The paper's classifier: an SVM on some of its feature families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from classifier.links import paper_features
from classifier.links.calibration import fit_platt
from classifier.links.instances import Instances
from classifier.links.language_models import LanguageModels, cross_fitted_features, fit_language_models
from classifier.links.model import LinkModel
from classifier.links.paper_features import PAPER_FAMILIES, columns_of
from classifier.links.svm import KernelSVM, Settings, fit_svm

_CALIBRATION_FOLDS = 3


@dataclass(frozen=True)
class PaperModel(LinkModel):
    families: tuple[str, ...]
    language_models: LanguageModels
    svm: KernelSVM
    platt: np.ndarray

    method = "paper"
    describe = staticmethod(paper_features.describe)

    @property
    def threshold(self) -> float:
        """The probability on the SVM's own boundary."""
        return float(expit(self.platt[1]))

    def log_odds(self, instances: Instances) -> np.ndarray:
        features = np.column_stack([instances.features, self.language_models.features(instances)])
        return self.platt[0] * self.svm.margins(features[:, columns_of(self.families)]) + self.platt[1]

    def parts(self) -> dict[str, Any]:
        return {
            "families": self.families,
            "words": self.language_models.words,
            "ratios": self.language_models.ratios,
            "platt": self.platt,
            **self.svm.parts("svm"),
        }

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> "PaperModel":
        language_models = LanguageModels(parts["words"], parts["ratios"])
        return cls(
            tuple(parts["families"]), language_models, KernelSVM.from_parts(parts, "svm"), parts["platt"]
        )


def training_features(instances: Instances, labels: np.ndarray) -> np.ndarray:
    """All thirteen features of training rows."""
    return np.column_stack([instances.features, cross_fitted_features(instances, labels)])


def fit_paper_svm(features: np.ndarray, labels: np.ndarray) -> KernelSVM:
    settings = Settings(cost=1.0, gamma=0.5 / features.shape[1], basis_size=100, standardise=True)
    return fit_svm(features, labels, settings)


def fit_paper(
    instances: Instances, labels: np.ndarray, families: Sequence[str] = PAPER_FAMILIES
) -> PaperModel:
    features = training_features(instances, labels)[:, columns_of(families)]
    margins = np.zeros(len(labels))
    for train, test in instances.splits(_CALIBRATION_FOLDS):
        margins[test] = fit_paper_svm(features[train], labels[train]).margins(features[test])
    trusted = instances.trusted()
    return PaperModel(
        tuple(families),
        fit_language_models(instances, labels),
        fit_paper_svm(features, labels),
        fit_platt(margins[trusted], labels[trusted]),
    )
