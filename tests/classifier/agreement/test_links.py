import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from classifier.agreement.coefficients import fleiss_kappa, gwet_ac1, krippendorff_alpha
from classifier.agreement.links import LinkedReport, link_agreement
from classifier.agreement.results import LEGACY, MODEL, Annotator
from classifier.document import Document, Sentence
from classifier.errors import InputError
from tests.classifier.agreement.simulation import TRAINED, linked_reports, panel
from tests.shared import known_records

A, B, C = Annotator("a"), Annotator("b"), Annotator("c")


def report(**answers):
    """Three findings in two paragraphs, and two conclusions in one."""
    return LinkedReport(answers, [False, False, False, True, True], [0, 0, 1, 2, 2])


def values(rows, measure):
    return [row[measure]["value"] for row in rows]


def instances(one):
    places = range(len(one.is_conclusion))
    return [(f, c) for f, c in product(places, places) if one.is_conclusion[c] and not one.is_conclusion[f]]


def test_sevenster_tables_3_and_5():
    records = known_records("sevenster_tables.jsonl")
    origins = {a["annotator"]: a.get("origin", "human") for r in records for a in r["annotations"]}
    reports = [
        LinkedReport.of(
            Document(record["text"], tuple(Sentence(**sentence) for sentence in record["sentences"])),
            {answer["annotator"]: answer["links"] for answer in record["annotations"]},
        )
        for record in records
    ]
    found = link_agreement(reports, [Annotator(*item) for item in origins.items()], reference="SR")
    readers = [row for row in found["annotators"] if row["reader"]]
    assert (found["reports"], found["items"], found["basis"]) == (37, 3419, "humans")
    assert [row["selected"] for row in readers] == [163, 175, 257, 364, 265, 186]
    assert values(readers, "f") == pytest.approx([0.628, 0.613, 0.631, 0.605, 0.636, 0.626], abs=5e-4)
    assert values(readers, "kappa") == pytest.approx([0.605, 0.588, 0.604, 0.573, 0.609, 0.602], abs=5e-4)
    assert found["overall"]["f"]["value"] == pytest.approx(0.623, abs=5e-4)
    assert found["overall"]["kappa"]["value"] == pytest.approx(0.597, abs=5e-4)
    (svm,) = found["outsiders"]
    assert values(svm["pairs"], "f") == pytest.approx([0.529, 0.461, 0.487, 0.487, 0.479, 0.574], abs=5e-4)
    assert svm["others"]["f"]["value"] == pytest.approx(0.4886, abs=5e-4)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(0, 10_000))
def test_pairs_and_coefficients_match_a_table_of_every_sentence_pair(seed):
    annotators = panel(3)
    reports = linked_reports(12, annotators, np.random.default_rng(seed), missing=0.2)
    found = link_agreement(reports, annotators, draws=0)
    table = {
        name: [
            list(pair) in r.answers[name] if name in r.answers else None
            for r in reports
            for pair in instances(r)
        ]
        for name, *_ in annotators
    }
    for pair in found["pairs"]:
        a, b = np.array(
            [row for row in zip(table[pair["a"]], table[pair["b"]], strict=True) if None not in row]
        ).T
        expected = precision_recall_fscore_support(b, a, average="binary")[:3]
        assert [pair[name]["value"] for name in ("precision", "recall", "f")] == pytest.approx(expected)
        assert pair["kappa"]["value"] == pytest.approx(cohen_kappa_score(a, b))
        assert pair["items"] == len(a)
    rows = [
        row for row in zip(*(table[name] for name in found["readers"]), strict=True) if row.count(None) < 2
    ]
    expected = [fleiss_kappa(rows), krippendorff_alpha(rows), gwet_ac1(rows)]
    assert [one["value"] for one in found["coefficients"].values()] == pytest.approx(expected)


def test_a_skip_is_missing_but_no_links_is_an_answer():
    agreed = report(a=[(0, 3)], b=[(0, 3)])
    (skipped,) = link_agreement([agreed, report(a=[(1, 3)])], [A, B])["pairs"]
    (empty,) = link_agreement([agreed, report(a=[(1, 3)], b=[])], [A, B])["pairs"]
    assert (skipped["reports"], skipped["f"]["value"]) == (1, 1)
    assert (empty["reports"], empty["precision"]["value"], empty["recall"]["value"]) == (2, 0.5, 1)
    assert (empty["both"], empty["only_a"], empty["only_b"]) == (1, 1, 0)


def test_undefined_figures_say_why_and_are_never_nan():
    found = link_agreement([report(a=[], b=[]), report(c=[(0, 3)])], [A, B, C])
    json.dumps(found, allow_nan=False)
    nothing_drawn, nothing_shared, _ = found["pairs"]
    assert nothing_drawn["f"]["why"] == "a and b gave no link on the shared reports."
    assert nothing_drawn["empty_reports"] == 1
    assert "chance" in nothing_drawn["kappa"]["why"]
    assert nothing_shared["f"]["why"] == "No report was submitted by both."
    assert values([nothing_drawn, nothing_shared, found["overall"]], "kappa") == [None] * 3


@pytest.mark.parametrize("annotators", [[], [A]])
def test_nobody_to_compare(annotators):
    found = link_agreement([report(a=[(0, 3)])], annotators)
    assert found["overall"]["f"]["why"] == "No report has been submitted by two readers."


def test_paragraphs_are_linked_when_any_of_their_sentences_are():
    one = report(a=[(0, 3), (1, 3), (2, 4)], b=[(1, 4)])
    sentences, paragraphs = link_agreement([one], [A, B])["levels"]
    assert values([sentences, paragraphs], "f") == pytest.approx([0, 2 / 3])
    assert paragraphs["exact"]["value"] == 0.5
    assert one.links("a", "paragraphs") == {(0, 2), (1, 2)}


def test_nearest_reader_is_nearest_in_number_of_links():
    one = report(a=[(0, 3)], b=[(0, 3), (1, 3), (2, 3), (2, 4)], c=[(0, 3), (0, 4)])
    found = link_agreement([one], [A, B, C])
    assert [row["nearest"] for row in found["nearest"]] == ["c", "c", "a"]
    assert found["nearest_mean"]["value"] == pytest.approx((2 / 3 + 1 / 3 + 2 / 3) / 3)


@pytest.mark.parametrize(
    ("annotators", "basis", "readers"),
    [
        ([A, B, Annotator("c", MODEL)], "humans", ["a", "b"]),
        ([A, Annotator("b", MODEL), Annotator("c", LEGACY), TRAINED], "all", ["a", "b"]),
        ([A, TRAINED], "all", ["a", "model"]),
    ],
)
def test_models_stand_in_only_for_missing_people(annotators, basis, readers):
    found = link_agreement([report(a=[], b=[], c=[], model=[])], annotators)
    assert (found["basis"], found["readers"]) == (basis, readers)


def test_colleague_test_uses_only_reports_that_the_model_and_both_readers_have():
    common = report(a=[(0, 3), (1, 3)], b=[(0, 3), (2, 3)], model=[(0, 3)])
    easy_for_readers, easy_for_model = report(a=[(0, 3)], b=[(0, 3)]), report(a=[(0, 3)], model=[(0, 3)])
    found = link_agreement([common, easy_for_readers, easy_for_model], [A, B, TRAINED])
    colleague = found["outsiders"][0]["colleague"]
    assert [colleague[part]["value"] for part in ("model", "readers")] == pytest.approx([2 / 3, 1 / 2])
    assert (colleague["difference"]["reports"], colleague["verdict"]) == (1, "undefined")


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        (lambda answers: answers["reader-1"], "better"),
        (lambda answers: answers["model"][:1], "worse"),
        (lambda answers: answers["model"], "inconclusive"),
    ],
)
def test_verdict_follows_the_interval(model, verdict):
    annotators = panel(4)
    random = np.random.default_rng(1)
    # Shuffling the names on each report makes the model one colleague among five.
    reports = [
        r._replace(answers=dict(zip(random.permutation(list(r.answers)), r.answers.values(), strict=True)))
        for r in linked_reports(37, annotators, random)
    ]
    reports = [r._replace(answers={**r.answers, "model": model(r.answers)}) for r in reports]
    assert link_agreement(reports, annotators)["outsiders"][0]["colleague"]["verdict"] == verdict


@pytest.mark.parametrize("link", [(3, 0), (0, 1), (0, 9), (-1, 3)])
def test_a_link_that_does_not_fit_its_report_is_refused(link):
    with pytest.raises(InputError, match=r"Report 2: the link .* of b"):
        link_agreement([report(a=[]), report(b=[link]), report(a=[])], [A, B])
