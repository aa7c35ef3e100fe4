import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

from classifier.agreement.codes import UNCODABLE, CodedReport, code_agreement
from classifier.agreement.coefficients import fleiss_kappa, gwet_ac1, krippendorff_alpha
from classifier.agreement.results import Annotator
from classifier.codes.scheme import Scheme
from tests.classifier.agreement.simulation import coded_reports, panel
from tests.shared import shared_file, shared_records

ACR = Scheme.acr()


def analyse(*rows, **options):
    reports = [CodedReport(dict(zip("abc", row, strict=False))) for row in rows]
    return code_agreement(reports, [Annotator(name) for name in "abc"[: len(rows[0])]], ACR, **options)


def levels(found, measure):
    return {level["key"]: level[measure]["value"] for level in found["levels"]}


def test_three_coding_companies():
    with shared_file("codes/cmc2007_scheme.csv").open(encoding="utf-8") as file:
        scheme = Scheme.from_rows(csv.DictReader(file))
    records = shared_records("codes/cmc2007.jsonl")
    reports = [CodedReport({a["annotator"]: a["code"] for a in r["annotations"]}) for r in records]
    found = code_agreement(reports, [Annotator(f"company{i}") for i in (1, 2, 3)], scheme)
    assert [round(pair["f"]["value"], 4) for pair in found["pairs"]] == [0.8314, 0.7912, 0.8678]
    assert [round(pair["kappa"]["value"], 4) for pair in found["pairs"]] == [0.8174, 0.7733, 0.8552]
    assert list(levels(found, "f")) == ["whole", "code-1", "code-2", "code-3"]


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.2, 0.6]))
def test_matches_scikit_learn_with_missing_answers(seed, missing):
    annotators = panel(3)
    reports = coded_reports(80, annotators, np.random.default_rng(seed), missing)
    found = code_agreement(reports, annotators, ACR, draws=20)
    macro, areas = [], []
    for pair in found["pairs"]:
        names = pair["a"], pair["b"]
        a, b = np.array([[r.answers[n] for n in names] for r in reports if set(names) <= set(r.answers)]).T
        assert pair["f"]["value"] == pytest.approx(accuracy_score(a, b))
        assert pair["kappa"]["value"] == pytest.approx(cohen_kappa_score(a, b))
        if "model" not in names:
            macro.append(f1_score(a, b, average="macro"))
            areas.append(cohen_kappa_score([code[0] for code in a], [code[0] for code in b]))
    assert levels(found, "macro_f1")["whole"] == pytest.approx(np.mean(macro))
    assert levels(found, "kappa")["anatomy-1"] == pytest.approx(np.mean(areas))
    rows = [[r.answers.get(name) for name in found["readers"]] for r in reports]
    rows = [row for row in rows if row.count(None) < 2]
    expected = [fleiss_kappa(rows), krippendorff_alpha(rows), gwet_ac1(rows)]
    assert [one["value"] for one in found["coefficients"].values()] == pytest.approx(expected)


def test_each_axis_and_depth():
    found = analyse(("05.311", "05.311"), ("05.311", "04.31"), ("05.32", "05.32"), ("45.41", "31.41"))
    assert levels(found, "exact") == {
        "whole": 0.5,
        "anatomy": 0.5,
        "anatomy-1": 0.75,
        "anatomy-2": 0.5,
        "pathology": 0.5,
        "pathology-2": 0.75,
        "pathology-3": 0.75,
        "pathology-4": 0.5,
    }
    # Three codes reach depth 4, and two of them match.
    assert levels(found, "f")["pathology-4"] == pytest.approx(2 / 3)


def test_cannot_be_coded_is_an_answer():
    found = analyse((UNCODABLE, UNCODABLE), (UNCODABLE, "05.31"), ("05.31", "05.31"))
    assert found["overall"]["f"]["value"] == pytest.approx(2 / 3)
    assert found["confusions"][0]["labels"] == ["cannot be coded", "05.31"]


def test_most_confused_codes_come_first_in_either_order():
    rows = [("05.31", "05.32", "05.32"), ("05.32", "05.31", "05.32"), ("60.21", "66.21", "60.21")]
    confusions = analyse(*rows)["confusions"]
    assert [(c["level"], c["labels"], c["times"], c["reports"]) for c in confusions] == [
        ("whole", ["05.31", "05.32"], 4, 2),
        ("whole", ["60.21", "66.21"], 2, 1),
        ("anatomy", ["60", "66"], 2, 1),
        ("pathology", ["0x.31", "0x.32"], 4, 2),
    ]


def test_one_code_throughout_has_no_kappa_and_says_so():
    found = analyse(*[("05.31", "05.31")] * 6)
    json.dumps(found, allow_nan=False)
    assert found["overall"]["f"]["value"] == 1
    assert found["overall"]["kappa"]["value"] is None
    assert "chance" in found["overall"]["kappa"]["why"]
