"""The default coder, with its parameters open to change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from classifier.codes.cascade import CascadeLearner
from classifier.codes.coder import DefaultCoder, fit_default
from classifier.codes.corpus import Corpus, Groups, prepare
from classifier.codes.ridge import RidgeLearner
from classifier.codes.scheme import Scheme
from classifier.codes.suggestion import CodeSuggestion
from classifier.document import Document
from classifier.estimator import Estimator
from classifier.word_lists import WordLists


@dataclass(kw_only=True, eq=False)
class CodeLearner(Estimator):
    """The default method: kernel ridge regression, or a cascade of logistic regressions for a large archive.

    Parameters:
        most_for_ridge: The most reports that ridge is used for. It learns more from each report than the
            cascade, but its cost grows with the cube of their number.
        ridge: The parameters of ridge. `None` means its defaults.
        cascade: The parameters of the cascade. `None` means its defaults.
        word_lists: The lists to read reports by, which the model keeps. `None` means the installed ones.

    After `fit`, `model_` is the `Coder`.
    """

    most_for_ridge: int = 4_000
    ridge: RidgeLearner | None = None
    cascade: CascadeLearner | None = None
    word_lists: WordLists | None = None

    def fit(
        self,
        documents: Sequence[Document],
        codes: Sequence[str],
        scheme: Scheme,
        *,
        groups: Groups | None = None,
    ) -> Self:
        """`groups` names each report's patient, where known."""
        self.model_ = self.model_of(prepare(documents, codes, scheme, groups))
        return self

    def model_of(self, corpus: Corpus, rows: np.ndarray | None = None) -> DefaultCoder:
        """The coder of a whole corpus, or of a fold's `rows`. It leaves the learner as it is."""
        part = corpus if rows is None else corpus.take(rows)
        return fit_default(
            part.documents,
            part.codes,
            part.scheme,
            part.groups,
            # A fold goes by the size of the whole, or its scores would describe another kind of model.
            large=len(corpus) > self.most_for_ridge,
            explain=rows is None,
            ridge=self.ridge,
            cascade=self.cascade,
            word_lists=self.word_lists,
        )

    def predict(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        """For each report, the suggestion. One that is too short has none."""
        return self.model_.suggest(documents)

    def predict_proba(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """For each axis, (documents, codes), in the order of `model_.codes`."""
        return self.model_.probabilities(documents)
