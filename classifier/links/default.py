"""Radloom's own link model: two passes of an SVM, leaning on the starter model while labels are few."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from classifier import modelfile
from classifier.document import Document
from classifier.errors import TooLittleData
from classifier.links.calibration import Platt
from classifier.links.default_features import FEATURES
from classifier.links.feature_set import FeatureSet
from classifier.links.house_style import HouseStyle, fit_house_style
from classifier.links.instances import Description, Instances, build_instances, fingerprints
from classifier.links.language_models import LanguageModels
from classifier.links.model import LinkModel
from classifier.links.svm import KernelSVM
from classifier.links.thesaurus.features import THESAURUS_FEATURES
from classifier.translation import gettext as _
from classifier.word_lists import WordLists

_STARTER = "starter."
_THRESHOLD_OF_FORMAT_1 = 0.4


@dataclass(frozen=True)
class TwoPasses:
    first: KernelSVM
    second: KernelSVM
    feature_set: FeatureSet = FEATURES

    def margins(self, instances: Instances, features: np.ndarray) -> np.ndarray:
        context = self.feature_set.context(instances, self.first.margins(features))
        return self.second.margins(np.column_stack([features, context]))


class Blend(NamedTuple):
    """The weights of a model's own log odds and of its starter's."""

    own: float
    starter: float
    intercept: float


@dataclass(frozen=True)
class DefaultModel(LinkModel):
    word_lists: WordLists
    language_models: LanguageModels
    passes: TwoPasses
    platt: Platt
    least_probability: float
    starter: "DefaultModel | None" = None
    blend: Blend | None = None
    seen: np.ndarray | None = None  # fingerprints of the training reports; only a starter keeps them
    house_style: HouseStyle | None = None

    method = "default"

    @property
    def threshold(self) -> float:
        return self.least_probability

    @property
    def feature_set(self) -> FeatureSet:
        return self.passes.feature_set

    def describe(self, document: Document) -> Description:
        return self.feature_set.describe(document, self.word_lists)

    def instances(self, documents: Sequence[Document], assisted: Sequence[bool] | None = None) -> Instances:
        return default_instances(
            documents, self.feature_set, self.word_lists, self.starter, assisted=assisted
        )

    def has_seen(self, document: Document) -> bool:
        return bool(self.rows_seen(np.array([fingerprints(document)]))[0])

    def rows_seen(self, prints: np.ndarray) -> np.ndarray:
        known = np.isin(prints, () if self.seen is None else self.seen)
        return np.asarray(known.any(axis=1))

    def reading_by(self, word_lists: WordLists) -> "DefaultModel":
        """The same weights with other words, such as a lexicon with a study's own terms."""
        return replace(self, word_lists=word_lists.only(self.feature_set.topics))

    def adapted_to(self, documents: Sequence[Document]) -> "DefaultModel":
        """For a starter: a copy that has learned the house style of unlabelled reports. It takes about a hundred."""
        return replace(self, house_style=self.house_style_of(documents))

    def house_style_of(self, documents: Sequence[Document]) -> HouseStyle:
        instances = self.instances(documents)
        if not len(instances):
            raise TooLittleData(_("None of the reports has both findings and a conclusion."))
        return fit_house_style(instances, expit(self._from_labels(instances)))

    def log_odds(self, instances: Instances) -> np.ndarray:
        log_odds = self._from_labels(instances)
        return log_odds if self.house_style is None else self.house_style.log_odds(instances, log_odds)

    def _from_labels(self, instances: Instances) -> np.ndarray:
        features = with_word_ratios(instances, self.language_models.features(instances))
        own = self.platt.log_odds(self.passes.margins(instances, features))
        if self.starter is None or self.blend is None:
            return own
        starters = self.starter.log_odds(as_starter_reads(instances))
        blended = self.blend.own * own + self.blend.starter * starters + self.blend.intercept
        # The starter would give away the labels of its own training reports.
        return np.where(self.starter.rows_seen(instances.fingerprints), own, blended)

    def parts(self) -> dict[str, Any]:
        parts = {
            "columns": self.feature_set.columns,
            "word_lists": self.word_lists.to_json(),
            "words": self.language_models.words,
            "ratios": self.language_models.ratios,
            "platt": np.array(self.platt),
            "threshold": self.threshold,
            "blend": None if self.blend is None else np.array(self.blend),
            "seen": self.seen,
            **self.passes.first.parts("first"),
            **self.passes.second.parts("second"),
            **(self.house_style.parts() if self.house_style else {}),
        }
        # A copy, so that an upgrade with a new starter leaves this model's suggestions as they were.
        starter = self.starter.parts() if self.starter else {}
        if self.starter and self.starter.word_lists == self.word_lists:
            del starter["word_lists"]
        return parts | {_STARTER + name: part for name, part in starter.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], shared_lists: WordLists | None = None) -> "DefaultModel":
        """A starter that has the lists of the model that leans on it is stored without them, and given them."""
        feature_set = _feature_set(parts["columns"])
        word_lists = shared_lists or modelfile.word_lists(parts, feature_set.topics)
        starter = {
            name.removeprefix(_STARTER): part for name, part in parts.items() if name.startswith(_STARTER)
        }
        lent = None if "word_lists" in starter else word_lists
        threshold = _THRESHOLD_OF_FORMAT_1 if parts["format"] == 1 else float(parts["threshold"])
        modelfile.require(0 <= threshold <= 1)
        return cls(
            word_lists=word_lists,
            language_models=LanguageModels(parts["words"], parts["ratios"]),
            passes=TwoPasses(
                KernelSVM.from_parts(parts, "first"), KernelSVM.from_parts(parts, "second"), feature_set
            ),
            platt=Platt(*map(float, parts["platt"])),
            least_probability=threshold,
            starter=cls.from_parts({**starter, "format": parts["format"]}, lent) if starter else None,
            blend=None if parts["blend"] is None else Blend(*map(float, parts["blend"])),
            seen=parts["seen"],
            house_style=HouseStyle.from_parts(parts),
        )


def _feature_set(columns: object) -> FeatureSet:
    for feature_set in (FEATURES, THESAURUS_FEATURES):
        if columns == feature_set.columns:
            return feature_set
    raise ValueError("The model was trained on other features.")


def default_instances(
    documents: Sequence[Document],
    feature_set: FeatureSet,
    word_lists: WordLists,
    starter: DefaultModel | None,
    groups: np.ndarray | None = None,
    assisted: Sequence[bool] | None = None,
) -> Instances:
    instances = build_instances(
        documents, lambda each: feature_set.describe(each, word_lists), groups, assisted
    )
    if starter is None or _all_read_by(feature_set, word_lists, starter):
        return instances
    return replace(instances, for_starter=starter.instances(documents))


def _all_read_by(feature_set: FeatureSet, word_lists: WordLists, model: DefaultModel | None) -> bool:
    """Whether a model has these features and lists, and so has any starter behind it."""
    if model is None:
        return True
    reads_alike = model.feature_set == feature_set and model.word_lists == word_lists
    return reads_alike and _all_read_by(feature_set, word_lists, model.starter)


def as_starter_reads(instances: Instances) -> Instances:
    return instances if instances.for_starter is None else instances.for_starter


def with_word_ratios(instances: Instances, ratios: np.ndarray) -> np.ndarray:
    # Summed log ratios grow with a sentence's length; this brings them to the other features' scale.
    return np.column_stack([instances.features, (np.arcsinh(ratios) / 2).astype(np.float32)])
