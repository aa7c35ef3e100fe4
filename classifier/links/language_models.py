"""The paper's features that are learned from labels: word saliency (f4) and the two priors (f5, f6)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from classifier.links.instances import Instances

CROSS_FITS = 5
_SHARED, _IN_FINDING, _IN_CONCLUSION = range(3)


@dataclass(frozen=True)
class LanguageModels:
    """For each word, its log-likelihood ratios as a shared word, in a finding and in a conclusion."""

    words: list[str]
    ratios: np.ndarray  # (words, 3)

    def __post_init__(self) -> None:
        if self.ratios.shape != (len(self.words), 3):
            raise ValueError("Each word needs three ratios.")

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def features(self, instances: Instances) -> np.ndarray:
        """(pairs, 3): f4, f5 and f6. A word that training never saw counts for nothing."""
        places = np.array([self._places.get(word, -1) for word in instances.vocabulary], dtype=int)
        ratios = np.zeros((len(places), 3))
        ratios[places >= 0] = self.ratios[places[places >= 0]]
        by_sentence = instances.words @ ratios
        saliency = instances.shared_words() @ ratios[:, _SHARED]
        return np.column_stack(
            [
                saliency,
                by_sentence[instances.finding, _IN_FINDING],
                by_sentence[instances.conclusion, _IN_CONCLUSION],
            ]
        )


def fit_language_models(instances: Instances, labels: np.ndarray) -> LanguageModels:
    shared = instances.shared_words()
    ratios = np.column_stack(
        [
            log_likelihood_ratios(labels @ shared, shared.sum(axis=0)),
            _prior_ratios(instances.words, instances.finding, labels),
            _prior_ratios(instances.words, instances.conclusion, labels),
        ]
    )
    seen = np.flatnonzero(ratios.any(axis=1))
    return LanguageModels([instances.vocabulary[place] for place in seen.tolist()], ratios[seen])


def cross_fitted_features(instances: Instances, labels: np.ndarray) -> np.ndarray:
    """f4 to f6 for training rows, each from language models that did not see the row's report.

    Values from models that had seen it would give the label away, and the SVM would learn to trust them.
    """
    features = np.zeros((len(instances), 3))
    for train, test in instances.splits(CROSS_FITS):
        models = fit_language_models(instances.take(train), labels[train])
        features[test] = models.features(instances.take(test))
    return features


def log_likelihood_ratios(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each word's log ratio between two unigram models, from its counts in two corpora.

    Both are smoothed by adding one to every word that either corpus holds. Other words get 0.
    """
    seen = first + second > 0
    ratios = np.zeros(len(seen))
    one, other = first[seen] + 1, second[seen] + 1
    ratios[seen] = np.log(one / one.sum()) - np.log(other / other.sum())
    return ratios


def _prior_ratios(words: csr_array, sentences: np.ndarray, labels: np.ndarray) -> np.ndarray:
    linked, every = np.zeros((2, words.shape[0]))
    linked[sentences[labels]] = 1
    every[sentences] = 1
    return log_likelihood_ratios(linked @ words, (every - linked) @ words)
