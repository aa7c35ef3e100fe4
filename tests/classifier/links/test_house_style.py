import numpy as np
import pytest

from classifier import modelfile
from classifier.errors import BadModelFile, TooLittleData
from classifier.links import load_model, starter_model
from tests.classifier.links.simulation import document_of

# Invented words: in this hospital, each sign is always concluded as its diagnosis.
SIGNS = {"blorvic": "zantosis", "quellate": "mirpathy", "drusky": "olvitis", "fenwort": "karpoma"}


def report(first, second, extra=()):
    findings = [f"The tissue is {first}.", f"The tissue is {second}.", *extra]
    return document_of(findings, [f"{SIGNS[name].capitalize()}." for name in sorted((first, second))])


@pytest.fixture(scope="module")
def adapted():
    reports = [report(first, second) for first in SIGNS for second in SIGNS if first != second] * 5
    return starter_model().adapted_to([*reports, *[report("blorvic", "drusky", ["Told Xanthippe."])] * 2])


def test_it_learns_which_sign_goes_with_which_diagnosis(adapted):
    # The conclusions are in the other order than the findings.
    crossed = report("quellate", "blorvic")
    (before,), (after,) = (model.probabilities([crossed]) for model in (starter_model(), adapted))
    assert before[0, 2] > before[1, 2]
    assert after[1, 2] > after[0, 2] and after[0, 3] > after[1, 3]


def test_it_keeps_no_word_of_fewer_than_three_reports(adapted):
    assert "blorvic" in adapted.house_style.words
    assert not any(word.startswith("xanth") for word in adapted.house_style.words)


def test_a_report_gets_the_same_alone_in_a_batch_and_from_the_file(adapted):
    reports = [
        report("drusky", "fenwort"),
        document_of(["The", "A cyst."], ["Cyst.", ""]),
        document_of([], []),
    ]
    for one, other in zip(reports, load_model(adapted.to_bytes()).probabilities(reports), strict=True):
        assert adapted.probabilities([one])[0] == pytest.approx(other, abs=1e-5)


def test_reports_with_no_word_in_common_leave_plain_links_standing():
    model = load_model(starter_model().adapted_to([report("drusky", "fenwort")]).to_bytes())
    assert model.links([document_of(["The lungs are clear.", "A renal cyst."], ["Renal cyst."])]) == [
        {(1, 2)}
    ]


def test_it_needs_a_report_with_a_conclusion():
    with pytest.raises(TooLittleData):
        starter_model().adapted_to([document_of(["A cyst."], [])])


@pytest.mark.parametrize(("name", "value"), [("indices", 10**6), ("counts", -1), ("data", -1)])
def test_a_damaged_house_style_is_refused(adapted, name, value):
    header, arrays = modelfile.unpack(adapted.to_bytes())
    arrays[f"house_style.{name}"] = np.full_like(arrays[f"house_style.{name}"], value)
    with pytest.raises(BadModelFile):
        load_model(modelfile.pack("links", header, arrays))
