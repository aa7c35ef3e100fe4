import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from classifier.agreement import bootstrap
from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.codes import code_agreement
from classifier.agreement.links import link_agreement
from classifier.codes.scheme import Scheme
from tests.benchmarks.agreement_coverage import coverage
from tests.classifier.agreement.simulation import coded_reports, linked_reports, panel


def width(estimate):
    return estimate["high"] - estimate["low"]


def simulated(count, readers=3):
    return linked_reports(count, panel(readers), np.random.default_rng(0))


def overall_f(reports, **options):
    return link_agreement(reports, panel(3), detail=False, **options)["overall"]["f"]


def test_the_seed_decides_the_interval():
    reports = simulated(20)
    assert overall_f(reports) == overall_f(reports) != overall_f(reports, seed=1)


def test_a_patients_reports_are_drawn_together():
    once = simulated(30)
    repeated = [report._replace(patient=f"p{i}") for i, report in enumerate(once) for _ in range(4)]
    assert width(overall_f(repeated)) == pytest.approx(width(overall_f(once)))
    assert width(overall_f(once * 4)) < 0.6 * width(overall_f(once))


def test_reports_shared_only_with_the_model_do_not_move_the_readers_interval():
    reports = simulated(40)
    alone = [
        r._replace(answers={name: r.answers[name] for name in ("reader-1", "model")}) for r in reports[20:]
    ]
    assert overall_f(alone + reports[:20]) == overall_f(reports[:20])


def test_bundling_an_archive_keeps_the_width(monkeypatch):
    reports = simulated(900)
    whole = overall_f(reports)
    monkeypatch.setattr(bootstrap, "MOST_UNITS", 300)
    bundled = overall_f(reports)
    assert bundled["value"] == whole["value"]
    assert bundled != whole
    assert width(bundled) == pytest.approx(width(whole), rel=0.2)


def test_matrix_product_equals_recomputing_each_resample(monkeypatch):
    monkeypatch.setattr(bootstrap, "_tail", lambda sizes: 0)
    annotators = panel(3)[:3]
    reports = coded_reports(40, annotators, np.random.default_rng(3), missing=0.1)
    reports = [report for report in reports if len(report.answers) > 1]
    kappa = code_agreement(reports, annotators, Scheme.acr(), draws=25, detail=False)["pairs"][0]["kappa"]
    resamples = Bootstrap(
        [None] * len(reports), np.zeros(len(reports), dtype=int), np.ones(len(reports)), draws=25
    )
    slow = []
    for times in resamples.totals(np.eye(len(reports))).T[1:].astype(int):
        drawn = [r.answers for r, count in zip(reports, times, strict=True) for _ in range(count)]
        rows = [(a["reader-1"], a["reader-2"]) for a in drawn if {"reader-1", "reader-2"} <= set(a)]
        slow.append(cohen_kappa_score(*zip(*rows, strict=True)))
    assert (kappa["low"], kappa["high"]) == pytest.approx((min(slow), max(slow)))


def test_a_missing_interval_says_why():
    assert "at least 5" in overall_f(simulated(4))["why"]
    same = [r._replace(answers=dict.fromkeys(r.answers, r.answers["model"])) for r in simulated(9)]
    found = overall_f(same)
    assert (found["value"], found["low"]) == (1, None)
    assert "same figure" in found["why"]


def test_intervals_cover_about_95_percent_at_37_reports():
    found = coverage(linked_reports, link_agreement, studies=120, population=2000, readers=2)
    assert all(0.89 <= share < 1 for _, share in found.values()), found
