"""Resamples coded reports so that their codes' shares move, and scores estimates of those shares."""

from collections import Counter

import numpy as np


def unshifted(rng, nodes):
    return np.ones(len(nodes))


def drift(rng, nodes):
    """Every node of the first three levels grows or shrinks by a factor of its own, typically two."""
    factors = {}
    for node in sorted(set(nodes)):
        for depth in (1, 2, 3):
            factors.setdefault(node[:depth], rng.lognormal(0, 0.7))
    return np.array([np.prod([factors[top] for top in {node[:1], node[:2], node[:3]}]) for node in nodes])


def outbreak(rng, nodes):
    """One of the thirty commonest codes becomes five times as frequent."""
    code = rng.choice([code for code, _ in Counter(nodes).most_common(30)])
    return np.where(np.array(nodes) == code, 5.0, 1.0)


SHIFTS = (unshifted, drift, outbreak)


def resample(rng, nodes, shift, size):
    weights = shift(rng, nodes)
    return rng.choice(len(nodes), size=size, p=weights / weights.sum())


def true_shares(nodes, listed):
    """The share of `nodes` under each of the `listed` ones."""
    below = Counter()
    for node, reports in Counter(nodes).items():
        below.update({node[:depth]: reports for depth in range(1, len(node) + 1)})
    return np.array([below[node] for node in listed]) / len(nodes)
