"""MP-Boost as it is defined, with two full sparse products a round: the oracle and the yardstick."""

import numpy as np


def plain_mpboost(X, members, rounds):
    """Weights (classes, terms) and intercepts for binary sparse X and members (classes, documents)."""
    classes, documents = members.shape
    positive, each = members.T, np.arange(classes)
    by_term, columns = X.T.tocsr(), X.tocsc()
    weights = np.full((documents, classes), 1 / documents)
    coef, intercept = np.zeros((classes, X.shape[1])), np.zeros(classes)
    for _ in range(rounds):
        plus, minus = weights * positive, weights * ~positive
        with_plus, with_minus = by_term @ plus, by_term @ minus
        without_plus = np.maximum(plus.sum(axis=0) * (1 - 1e-13) - with_plus, 0)
        without_minus = np.maximum(minus.sum(axis=0) * (1 - 1e-13) - with_minus, 0)
        loss = np.sqrt(without_plus * without_minus) + np.sqrt(with_plus * with_minus)
        pivot = (loss <= loss.min(axis=0) + 1e-11).argmax(axis=0)
        smooth = 1 / documents
        absent = np.log((without_plus[pivot, each] + smooth) / (without_minus[pivot, each] + smooth)) / 2
        present = np.log((with_plus[pivot, each] + smooth) / (with_minus[pivot, each] + smooth)) / 2
        coef[each, pivot] += present - absent
        intercept += absent
        votes = np.where(columns[:, pivot].toarray() > 0, present, absent)
        weights *= np.exp(np.where(positive, -votes, votes))
        weights /= weights.sum(axis=0)
    return coef, intercept
