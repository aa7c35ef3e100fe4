"""The paper's classifier: an SVM on some of its feature families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from classifier import modelfile
from classifier.document import Document
from classifier.links import paper_features
from classifier.links.calibration import Platt, fit_platt
from classifier.links.instances import Description, Instances, build_instances
from classifier.links.language_models import LanguageModels, cross_fitted_features, fit_language_models
from classifier.links.model import LinkModel
from classifier.links.paper_features import PAPER_FAMILIES, columns_of
from classifier.links.svm import KernelSVM, Settings, fit_svm
from classifier.word_lists import WordLists, installed

_CALIBRATION_FOLDS = 3


@dataclass(frozen=True)
class PaperModel(LinkModel):
    families: tuple[str, ...]
    language_models: LanguageModels
    svm: KernelSVM
    platt: Platt
    word_lists: WordLists

    method = "paper"

    @property
    def threshold(self) -> float:
        """The probability on the SVM's own boundary."""
        return float(expit(self.platt.intercept))

    def describe(self, document: Document) -> Description:
        return paper_features.describe(document, self.word_lists)

    def instances(self, documents: Sequence[Document], assisted: Sequence[bool] | None = None) -> Instances:
        return paper_instances(documents, self.word_lists, assisted=assisted)

    def log_odds(self, instances: Instances) -> np.ndarray:
        features = np.column_stack([instances.features, self.language_models.features(instances)])
        return self.platt.log_odds(self.svm.margins(features[:, columns_of(self.families)]))

    def parts(self) -> dict[str, Any]:
        return {
            "families": self.families,
            "words": self.language_models.words,
            "ratios": self.language_models.ratios,
            "platt": np.array(self.platt),
            "word_lists": self.word_lists.to_json(),
            **self.svm.parts("svm"),
        }

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> "PaperModel":
        return cls(
            families=tuple(parts["families"]),
            language_models=LanguageModels(parts["words"], parts["ratios"]),
            svm=KernelSVM.from_parts(parts, "svm"),
            platt=Platt(*map(float, parts["platt"])),
            word_lists=modelfile.word_lists(parts, paper_features.TOPICS),
        )


def paper_word_lists() -> WordLists:
    """The lists that a new model is trained with."""
    return installed().only(paper_features.TOPICS)


def paper_instances(
    documents: Sequence[Document],
    word_lists: WordLists,
    groups: np.ndarray | None = None,
    assisted: Sequence[bool] | None = None,
) -> Instances:
    return build_instances(
        documents, partial(paper_features.describe, word_lists=word_lists), groups, assisted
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
    """`instances` were built with `paper_word_lists`."""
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
        paper_word_lists(),
    )
