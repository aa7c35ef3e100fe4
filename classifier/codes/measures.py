"""The measures of Baccianella et al. (sections 4 and 5) over cross-validated predictions of one axis."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from classifier.metrics import Overlap

FREQUENCY_LIMITS = (0, 20, 50, 200, 500, 1_000, 5_000, 10_000)

Path = Callable[[str], Sequence[str]]


class Fold(NamedTuple):
    """One axis of one fold: its training codes, and a code in each list for every tested report."""

    trained: Counter[str]
    truth: Sequence[str]
    suggested: Sequence[str]
    ranked: Sequence[Sequence[str]]


@dataclass(slots=True)
class Counts:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    @property
    def f1(self) -> float:
        """A code that was neither true nor suggested scores 1, as in the paper."""
        f = Overlap(self.hits, first=self.hits + self.false_alarms, second=self.hits + self.misses).f
        return 1.0 if math.isnan(f) else f


def count(
    folds: Iterable[Fold], *, trained_only: bool, cut: Callable[[str], str | None] = str
) -> dict[str, Counts]:
    """Each code's counts, pooled over the folds. `cut` shortens codes, or drops them with None.

    The usual count takes in every code that is true or suggested. The paper's (`trained_only`)
    takes the codes of each fold's training set, whether or not its test set has them.
    """
    counts: dict[str, Counts] = defaultdict(Counts)
    for fold in folds:
        pairs: Counter[tuple[str | None, str | None]] = Counter()
        for (true, suggested), reports in Counter(zip(fold.truth, fold.suggested, strict=True)).items():
            pairs[cut(true), cut(suggested)] += reports
        true_or_suggested = [code for pair in pairs for code in pair]
        present = [cut(code) for code in fold.trained] if trained_only else true_or_suggested
        scored: dict[str | None, Counts] = {code: counts[code] for code in present if code is not None}
        ignored = Counts()
        for (true_code, suggested_code), reports in pairs.items():
            if true_code == suggested_code:
                scored.get(true_code, ignored).hits += reports
            else:
                scored.get(true_code, ignored).misses += reports
                scored.get(suggested_code, ignored).false_alarms += reports
    return dict(counts)


def f1(counts: Iterable[Counts]) -> dict[str, Any]:
    counts = list(counts)
    if not counts:
        return {"codes": 0, "micro_f1": None, "macro_f1": None}
    pooled = Counts(
        sum(c.hits for c in counts), sum(c.false_alarms for c in counts), sum(c.misses for c in counts)
    )
    return {
        "codes": len(counts),
        "micro_f1": pooled.f1,
        "macro_f1": math.fsum(c.f1 for c in counts) / len(counts),
    }


def top_accuracy(truth: Sequence[str], ranked: Sequence[Sequence[str]]) -> dict[str, float]:
    """The shares of reports whose true code is ranked first, and among the first five."""
    pairs = list(zip(truth, ranked, strict=True))
    return {
        "top1": sum(code == best[0] for code, best in pairs) / len(pairs),
        "top5": sum(code in best[:5] for code, best in pairs) / len(pairs),
    }


def discrepancy(
    true: Sequence[float] | np.ndarray, estimated: Sequence[float] | np.ndarray, reports: int
) -> dict[str, Any]:
    """The paper's percentage discrepancy between shares, as fractions, and the relative error.

    Half a report is added to each true share in the relative error, so that zero can be divided by.
    """
    gaps = np.abs(np.subtract(true, estimated))
    if not len(gaps):
        return {"codes": 0, "average": None, "maximum": None, "relative": None}
    relative = gaps / (np.asarray(true) + 0.5 / reports)
    return {
        "codes": len(gaps),
        "average": float(gaps.mean()),
        "maximum": float(gaps.max()),
        "relative": float(relative.mean()),
    }


def frequency_range(examples: float) -> str:
    lowest = 0
    for limit in FREQUENCY_LIMITS:
        if examples <= limit:
            return f"{lowest:,}–{limit:,}" if limit else "none"
        lowest = limit + 1
    return f"over {FREQUENCY_LIMITS[-1]:,}"


def score_axis(folds: Sequence[Fold], path: Path, *, trained_only: bool) -> dict[str, Any]:
    """The paper's Tables 3 to 5 and Fig. 1 for one axis.

    The F1 tables come under both ways of counting (`usual`, `paper`), so that two learners can be
    set side by side; `trained_only` chooses which of them gives the headline.
    """
    truth = [code for fold in folds for code in fold.truth]
    ranked = [codes for fold in folds for codes in fold.ranked]
    trained = sum((fold.trained for fold in folds), Counter[str]())
    examples = {code: total / len(folds) for code, total in trained.items()}
    tables = {
        "usual": _f1_tables(folds, examples, path, trained_only=False),
        "paper": _f1_tables(folds, examples, path, trained_only=True),
    }
    headline = tables["paper" if trained_only else "usual"]
    true, counted = Counter(truth), Counter(codes[0] for codes in ranked)

    def gaps(codes: Sequence[str]) -> dict[str, Any]:
        true_shares = [true[code] / len(truth) for code in codes]
        counted_shares = [counted[code] / len(truth) for code in codes]
        return discrepancy(true_shares, counted_shares, len(truth))

    ranges = _by_frequency(trained, examples)
    return {
        "micro_f1": headline["micro_f1"],
        "macro_f1": headline["macro_f1"],
        **top_accuracy(truth, ranked),
        **tables,
        "trained_codes": round(sum(len(fold.trained) for fold in folds) / len(folds)),
        "discrepancy": {
            **gaps(sorted(trained)),
            "by_frequency": [{"range": name, **gaps(codes)} for name, codes in ranges.items()],
        },
        "shares": _subtree_shares(true, counted, path),
    }


def _by_frequency(codes: Iterable[str], examples: dict[str, float]) -> dict[str, list[str]]:
    ranges: dict[str, list[str]] = {}
    for code in sorted(codes, key=lambda code: (examples.get(code, 0), code)):
        ranges.setdefault(frequency_range(examples.get(code, 0)), []).append(code)
    return ranges


def _f1_tables(
    folds: Sequence[Fold], examples: dict[str, float], path: Path, trained_only: bool
) -> dict[str, Any]:
    counts = count(folds, trained_only=trained_only)
    paths = {code: path(code) for fold in folds for code in {*fold.trained, *fold.truth, *fold.suggested}}
    by_depth = []
    for depth in range(1, max(map(len, paths.values())) + 1):
        cut = {code: steps[depth - 1] for code, steps in paths.items() if len(steps) >= depth}
        by_depth.append({"depth": depth, **f1(count(folds, trained_only=trained_only, cut=cut.get).values())})
    by_frequency = [
        {"range": name, **f1(counts[code] for code in codes)}
        for name, codes in _by_frequency(counts, examples).items()
    ]
    return {**f1(counts.values()), "by_frequency": by_frequency, "by_depth": by_depth}


def _subtree_shares(true: Counter[str], counted: Counter[str], path: Path) -> dict[str, list[float]]:
    """Each node's true and predicted share, its descendants included."""
    true_below, counted_below = _add_up(true, path), _add_up(counted, path)
    everyone = true.total()
    return {
        node: [true_below[node] / everyone, counted_below[node] / everyone]
        for node in sorted({*true_below, *counted_below})
    }


def _add_up(reports: Counter[str], path: Path) -> Counter[str]:
    below: Counter[str] = Counter()
    for code, number in reports.items():
        for node in path(code):
            below[node] += number
    return below
