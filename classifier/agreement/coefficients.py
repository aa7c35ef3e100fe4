"""Chance-corrected agreement: Cohen's and Fleiss' kappa, Krippendorff's alpha and Gwet's AC1."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, hstack, sparray

from classifier.metrics import defined, ratio

Ratings = Sequence[Sequence[Hashable | None]]
"""A row per item and a column per annotator. None is a missing answer."""


def beyond_chance(observed: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """NaN where chance alone gives full agreement."""
    return (observed - chance) / np.where(chance > 1 - 1e-12, np.nan, 1 - chance)


def cohen_kappa(table: ArrayLike) -> float | None:
    """From a square table of counts, one annotator down and the other across. None if undefined."""
    counts = np.asarray(table, dtype=float)
    total = counts.sum()
    # `beyond_chance` with both sides multiplied by the total's square, which keeps them whole and exact.
    observed, chance = total * counts.trace(), counts.sum(axis=0) @ counts.sum(axis=1)
    return defined(ratio(observed - chance, total**2 - chance))


def fleiss_kappa(ratings: Ratings) -> float | None:
    """In Gwet's form, which allows missing answers and equals Fleiss' own when none is missing."""
    return _of_ratings(ratings, "fleiss")


def krippendorff_alpha(ratings: Ratings) -> float | None:
    """For nominal answers."""
    return _of_ratings(ratings, "alpha")


def gwet_ac1(ratings: Ratings) -> float | None:
    """The categories are taken to be those that occur."""
    return _of_ratings(ratings, "ac1")


def many_readers(votes: sparray, total: Callable[[sparray], np.ndarray]) -> dict[str, np.ndarray]:
    """The three coefficients from `votes` (items, categories), the annotators who chose each category.

    `total` sums an (items, k) array over the items into (k, resamples), however they are weighted.
    """
    categories = votes.shape[1]
    raters = np.asarray(votes.sum(axis=1), dtype=float)
    paired = raters >= 2
    agreeing = np.asarray(votes.multiply(votes).sum(axis=1)) - raters
    coincidences = agreeing / np.maximum(raters - 1, 1)
    per_rater = 1 / np.maximum(raters, 1)
    per_item = [raters > 0, paired, coincidences * per_rater, coincidences]
    columns = [
        csr_array(np.column_stack(per_item)),
        diags_array(per_rater) @ votes,
        diags_array(paired.astype(float)) @ votes,
    ]
    sums = total(hstack(columns, format="csr"))
    rated, pairable, agreement, coinciding = sums[: len(per_item)]
    shares, values = np.split(sums[len(per_item) :], 2)

    observed = ratio(agreement, pairable)
    chance = ratio((shares**2).sum(axis=0), shares.sum(axis=0) ** 2)
    answers = values.sum(axis=0)
    alpha_chance = ratio((values * (values - 1)).sum(axis=0), answers * (answers - 1))
    ac1_chance = ratio(1 - chance, np.where(rated > 0, categories - 1, 0))
    return {
        "fleiss": beyond_chance(observed, chance),
        "alpha": beyond_chance(ratio(coinciding, answers), alpha_chance),
        "ac1": beyond_chance(observed, ac1_chance),
    }


def _of_ratings(ratings: Ratings, name: str) -> float | None:
    numbers: dict[Hashable, int] = {}
    items, categories = [], []
    for item, row in enumerate(ratings):
        for answer in row:
            if answer is not None:
                items.append(item)
                categories.append(numbers.setdefault(answer, len(numbers)))
    if not items:
        return None
    votes = csr_array((np.ones(len(items)), (items, categories)), shape=(len(ratings), len(numbers)))

    def unweighted(terms: sparray) -> np.ndarray:
        return np.asarray(terms.sum(axis=0)).reshape(-1, 1)

    return defined(many_readers(votes, unweighted)[name].item())
