"""Chance-corrected agreement: Cohen's and Fleiss' kappa, Krippendorff's alpha and Gwet's AC1."""

import math
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, hstack, sparray

Ratings = Sequence[Sequence[Hashable | None]]
"""A row per item and a column per annotator. None is a missing answer."""


def ratio(above: ArrayLike, below: ArrayLike) -> np.ndarray:
    """NaN where `below` is zero."""
    above, below = np.broadcast_arrays(np.asarray(above, dtype=float), np.asarray(below, dtype=float))
    return np.divide(above, below, out=np.full(above.shape, np.nan), where=below != 0)


def beyond_chance(observed: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """NaN where chance alone gives full agreement."""
    return ratio(observed - chance, np.where(chance > 1 - 1e-12, 0, 1 - chance))


def cohen_kappa(table: ArrayLike) -> float | None:
    """From a square table of counts, one annotator down and the other across. None if undefined."""
    counts = np.asarray(table, dtype=float)
    total = counts.sum()
    chance = ratio(counts.sum(axis=0) @ counts.sum(axis=1), total**2)
    return _defined(beyond_chance(ratio(counts.trace(), total), chance))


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
    columns = [
        csr_array(np.column_stack([raters > 0, paired, coincidences * per_rater, coincidences])),
        diags_array(per_rater) @ votes,
        diags_array(paired.astype(float)) @ votes,
    ]
    sums = total(hstack(columns, format="csr"))
    rated, pairable, agreement, coinciding = sums[:4]
    shares, values = sums[4 : 4 + categories], sums[4 + categories :]

    observed = ratio(agreement, pairable)
    chance = ratio((shares**2).sum(axis=0), shares.sum(axis=0) ** 2)
    answers = values.sum(axis=0)
    alpha_chance = ratio((values * (values - 1)).sum(axis=0), answers * (answers - 1))
    return {
        "fleiss": beyond_chance(observed, chance),
        "alpha": beyond_chance(ratio(coinciding, answers), alpha_chance),
        "ac1": beyond_chance(observed, ratio(1 - chance, (categories - 1) * (rated > 0))),
    }


def _of_ratings(ratings: Ratings, name: str) -> float | None:
    numbers: dict[Hashable, int] = {}
    places = [
        (item, numbers.setdefault(answer, len(numbers)))
        for item, row in enumerate(ratings)
        for answer in row
        if answer is not None
    ]
    if not places:
        return None
    votes = csr_array((np.ones(len(places)), tuple(np.array(places).T)), shape=(len(ratings), len(numbers)))
    return _defined(many_readers(votes, lambda terms: np.asarray(terms.sum(axis=0))[:, None])[name][0])


def _defined(value: np.ndarray) -> float | None:
    return None if math.isnan(value) else float(value)
