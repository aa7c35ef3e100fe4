import datetime
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax
from statsmodels.stats.proportion import proportion_confint

from classifier.codes.confusion import thin
from classifier.codes.model import HeldOut
from classifier.codes.quantification import (
    CORRECTED,
    COUNTED,
    Archive,
    Readings,
    Shares,
    period_of,
    periods_between,
    with_chance,
)
from classifier.codes.scheme import Scheme

CODES = ["a", "a1", "a2", "b1", "b2", "c"]
TREE = Scheme.from_rows({"code": code} for code in [*CODES, "b", "never"])
TRAINED = np.array([0.1, 0.3, 0.1, 0.3, 0.1, 0.1])
SHIFTED = np.array([0.1, 0.1, 0.3, 0.15, 0.05, 0.3])


def noisy_coder(rng, shares, reports, power=1.0):
    """True columns, and a coder's probabilities that are exactly calibrated in training unless raised to a power."""
    truth = rng.choice(len(CODES), size=reports, p=shares)
    evidence = 1.8 * (1.8 * np.eye(len(CODES))[truth] + rng.normal(size=(reports, len(CODES))))
    return truth, softmax(power * (evidence + np.log(TRAINED)), axis=1)


def archive_of(rng, shares, reports, *, examples=4000, power=1.0):
    """The archive, and which nodes each of its reports truly falls under."""
    trained, held_out = noisy_coder(rng, TRAINED, examples, power)
    model = SimpleNamespace(
        learner=None, codes={"code": CODES}, held_out={"code": HeldOut(trained, thin(held_out))}
    )
    truth, found = noisy_coder(rng, shares, reports, power)
    archive = Archive(TREE, [], model, {"code": Readings(thin(found), found.argmax(axis=1))})
    below = np.array([[node in TREE.path("code", code) for node in archive.nodes["code"]] for code in CODES])
    return archive, below[truth]


@pytest.mark.parametrize("power", [1, 0.5, 3], ids=["calibrated", "timid", "overconfident"])
def test_the_default_follows_a_shift_that_counting_flattens(power):
    archive, truth = archive_of(np.random.default_rng(0), SHIFTED, 4000, power=power)
    shares = archive.estimate([], range(4000)).shares
    corrected, counted = (
        np.abs(shares[m]["code"].share - truth.mean(axis=0)).mean() for m in (CORRECTED, COUNTED)
    )
    assert corrected < counted / 2


def test_intervals_hold_the_truth_about_95_times_in_100_and_are_not_idly_wide():
    rng, held, widths, errors = np.random.default_rng(1), [], [], []
    for draw in range(20):
        archive, truth = archive_of(rng, SHIFTED if draw % 2 else TRAINED, 800, examples=400)
        share, low, high = np.array(archive.estimate([], range(800)).shares[CORRECTED]["code"])[:, :-1]
        true = truth.mean(axis=0)[:-1]
        held += list((low <= true) & (true <= high))
        widths += list(high - low)
        errors += list(share - true)
    assert np.mean(held) >= 0.92
    assert np.mean(widths) < 1.5 * 2 * 1.96 * np.std(errors)


def test_fewer_training_reports_give_wider_intervals():
    def width(examples):
        archive, _ = archive_of(np.random.default_rng(2), TRAINED, 4000, examples=examples)
        _, low, high = archive.estimate([], range(4000)).shares[CORRECTED]["code"]
        return (high - low).mean()

    assert width(100) > 2 * width(4000)


def test_known_codes_are_counted_and_only_the_rest_is_uncertain():
    archive, _ = archive_of(np.random.default_rng(3), TRAINED, 10, examples=200)
    at = archive.nodes["code"].index
    share, low, high = archive.estimate(["a1"] * 3 + ["c"]).shares[CORRECTED]["code"]
    assert share[at("a")] == low[at("a")] == high[at("a")] == 0.75
    share, low, high = archive.estimate(["c"] * 90, range(10)).shares[CORRECTED]["code"]
    assert 0.9 <= low[at("c")] <= share[at("c")] <= high[at("c")] < 1
    assert share[[at("a"), at("b"), at("c")]].sum() == pytest.approx(1)
    assert share[at("b")] == pytest.approx(share[at("b1")] + share[at("b2")])
    assert share[at("never")] == 0 < high[at("never")]


def test_a_code_that_the_coder_knows_but_never_suggests_has_a_low_upper_bound():
    truth = np.arange(600) % 5
    certain = np.eye(len(CODES))[truth]
    model = SimpleNamespace(
        learner=None, codes={"code": CODES}, held_out={"code": HeldOut(truth, thin(certain))}
    )
    archive = Archive(TREE, [], model, {"code": Readings(thin(certain), truth)})
    high = archive.estimate([], range(100)).shares[CORRECTED]["code"].high
    assert high[archive.nodes["code"].index("c")] <= 0.05


def test_both_axes_give_a_macro_area_the_same_share():
    rng = np.random.default_rng(4)
    codes = {
        "anatomy": ["41", "45", "451", "60", "66", "81"],
        "pathology": ["441", "442", "431", "621", "632", "831"],
    }
    held_out, readings = {}, {}
    for axis in codes:
        truth, found = noisy_coder(rng, TRAINED, 300)
        held_out[axis] = HeldOut(truth[:200], thin(found[:200]))
        readings[axis] = Readings(thin(found[200:]), found[200:].argmax(axis=1))
    archive = Archive(
        Scheme.acr(), [], SimpleNamespace(learner=None, codes=codes, held_out=held_out), readings
    )
    shares = archive.estimate([], range(100)).shares[CORRECTED]
    anatomy, pathology = (dict(zip(archive.nodes[axis], shares[axis].share, strict=True)) for axis in codes)
    assert anatomy["6"] == pathology["6"] == pytest.approx(pathology["621"] + pathology["632"])


def test_chance_turns_an_exact_share_into_wilsons_interval():
    exact = np.array([0, 0.2])
    _, low, high = with_chance(Shares(exact, exact, exact), 50)
    assert np.array([low, high]) == pytest.approx(
        np.array(proportion_confint([0, 10], 50, method="wilson")), abs=1e-4
    )


def test_periods():
    day = datetime.date(2024, 3, 31)
    assert [period_of(day, by) for by in ("month", "quarter", "year")] == ["2024-03", "2024-Q1", "2024"]
    assert periods_between("2023-Q4", "2024-Q2", "quarter") == ["2023-Q4", "2024-Q1", "2024-Q2"]
