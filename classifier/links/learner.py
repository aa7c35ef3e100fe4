"""Fitting Radloom's own link model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from classifier.document import Document, Link
from classifier.errors import InputError, require_positive
from classifier.estimator import Estimator
from classifier.links.calibration import fit_logistic, fit_platt
from classifier.links.default import (
    Blend,
    DefaultModel,
    TwoPasses,
    as_starter_reads,
    default_instances,
    with_word_ratios,
)
from classifier.links.default_features import FEATURES
from classifier.links.instances import Groups, Instances, Links, check_learnable, group_numbers, label_pairs
from classifier.links.language_models import cross_fitted_features, fit_language_models
from classifier.links.loading import starter_model
from classifier.links.svm import Settings, fit_svm
from classifier.translation import gettext as _
from classifier.word_lists import WordLists, installed

_EASY_MARGIN = -1.2
_MOST_EASY_ROWS = 20_000


@dataclass(kw_only=True, eq=False)
class LinkLearner(Estimator):
    """The default method: a linear SVM, then a kernel SVM that also sees the first one's scores.

    Parameters:
        first_cost: The C of the first pass. Higher fits the labels more closely.
        second_cost: The C of the second pass.
        gamma: The second pass's kernel is `exp(-gamma · ‖x - z‖²) + linear_weight · x·z`.
        linear_weight: See `gamma`. The linear part is what carries over to a kind of report that training
            lacked.
        basis_size: How many training pairs the second pass keeps, in place of free support vectors.
        first_share: The first pass's share of the final margin. It helps on reports of another source than
            training had, and costs a little on those of the same.
        calibration_folds: The folds whose held-out margins are used to calibrate the probabilities.
        threshold: The least probability of a suggested link. On calibrated probabilities, F peaks at a
            threshold of half its own best value, which is about 0.8.
        starter: The model to lean on while labels are few: `True` for Radloom's starter, `False` for none, or
            any model of the default method.
        starter_worth: Before the labels have had their say, the starter counts as much as this many reports.
        blend_strength: How firmly the starter's share keeps to that, against the labels.
        word_lists: The lists to read reports by, which the model keeps. `None` means the installed ones.

    After `fit`, `model_` is the `LinkModel`.
    """

    first_cost: float = 0.03
    second_cost: float = 0.75
    gamma: float = 0.05
    linear_weight: float = 0.02
    basis_size: int = 300
    first_share: float = 0.0
    calibration_folds: int = 3
    threshold: float = 0.4
    starter: DefaultModel | bool = True
    starter_worth: float = 40
    blend_strength: float = 10.0
    word_lists: WordLists | None = None

    def fit(
        self,
        documents: Sequence[Document],
        links: Links,
        *,
        groups: Groups = None,
        assisted: Sequence[bool] | None = None,
    ) -> Self:
        """`groups` names each report's patient. `assisted` marks links made with suggestions on screen."""
        labels = label_pairs(documents, links)
        instances = self.instances(documents, group_numbers(documents, groups), assisted)
        check_learnable(instances, labels)
        self.model_ = self.model_of(instances, labels)
        return self

    def predict(self, documents: Sequence[Document]) -> list[set[Link]]:
        """For each report, the links to suggest."""
        return self.model_.links(documents)

    def predict_proba(self, documents: Sequence[Document]) -> list[dict[Link, float]]:
        """For each report, the probability of each of its pairs."""
        return self.model_.probabilities(documents)

    def instances(
        self,
        documents: Sequence[Document],
        groups: np.ndarray | None = None,
        assisted: Sequence[bool] | None = None,
    ) -> Instances:
        """The first half of `fit`, which the folds of a cross-validation share."""
        return default_instances(documents, FEATURES, self._word_lists(), self._starter(), groups, assisted)

    def model_of(self, instances: Instances, labels: np.ndarray) -> DefaultModel:
        """The second half, on any rows of the first's. It leaves the learner as it is."""
        self._check_parameters()
        features = with_word_ratios(instances, cross_fitted_features(instances, labels))
        margins = np.zeros(len(labels))
        held_out = np.zeros(len(labels), dtype=bool)
        for train, test in instances.splits(self.calibration_folds):
            passes = self._fit_passes(instances.take(train), features[train], labels[train])
            margins[test] = passes.margins(instances.take(test), features[test])
            held_out[test] = True
        calibrating = held_out & instances.trusted()
        platt = fit_platt(margins[calibrating], labels[calibrating])
        starter = self._starter()
        blend = None
        if starter is not None:
            blend = self._fit_blend(instances, labels, platt.log_odds(margins), starter, calibrating)
        return DefaultModel(
            word_lists=self._word_lists(),
            language_models=fit_language_models(instances, labels),
            passes=self._fit_passes(instances, features, labels),
            platt=platt,
            least_probability=self.threshold,
            starter=starter,
            blend=blend,
        )

    def _check_parameters(self) -> None:
        require_positive(first_cost=self.first_cost, second_cost=self.second_cost, gamma=self.gamma)
        if min(self.linear_weight, self.basis_size, self.starter_worth, self.blend_strength) < 0:
            raise InputError(
                _("None of linear_weight, basis_size, starter_worth and blend_strength may be negative.")
            )
        if self.calibration_folds < 2:
            raise InputError(_("The parameter calibration_folds must be 2 or more."))
        if not 0 <= self.first_share <= 1:
            raise InputError(_("The parameter first_share must lie between 0 and 1."))
        if not 0 <= self.threshold <= 1:
            raise InputError(_("The parameter threshold must lie between 0 and 1."))

    def _word_lists(self) -> WordLists:
        return (self.word_lists or installed()).only(FEATURES.topics)

    def _starter(self) -> DefaultModel | None:
        if isinstance(self.starter, DefaultModel):
            return self.starter
        return starter_model() if self.starter else None

    def _fit_passes(self, instances: Instances, features: np.ndarray, labels: np.ndarray) -> TwoPasses:
        # The features share one scale as they are. Standardising would inflate the rare ones.
        first = fit_svm(features, labels, Settings(cost=self.first_cost, linear=1.0))
        margins = first.margins(features)
        context = FEATURES.context(instances, margins)
        # Pairs far outside the margin carry no loss, so a large study can do without most of them.
        easy = np.random.default_rng(0).permutation(np.flatnonzero((margins < _EASY_MARGIN) & ~labels))
        kept = np.delete(np.arange(len(labels)), easy[_MOST_EASY_ROWS:])
        settings = Settings(
            cost=self.second_cost, gamma=self.gamma, linear=self.linear_weight, basis_size=self.basis_size
        )
        second = fit_svm(np.column_stack([features[kept], context[kept]]), labels[kept], settings)
        return TwoPasses(first, second.averaged_with(first, self.first_share))

    def _fit_blend(
        self,
        instances: Instances,
        labels: np.ndarray,
        own: np.ndarray,
        starter: DefaultModel,
        rows: np.ndarray,
    ) -> Blend:
        reports = len(np.unique(instances.report))
        share = reports / (reports + self.starter_worth)
        prior = Blend(own=share, starter=1 - share, intercept=0.0)
        rows = rows & ~starter.rows_seen(instances.fingerprints)
        if not rows.any():
            return prior
        inputs = np.column_stack([own[rows], starter.log_odds(as_starter_reads(instances).take(rows))])
        return Blend(*fit_logistic(inputs, labels[rows], np.array(prior), self.blend_strength))
