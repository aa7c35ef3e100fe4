import numpy as np
import pytest

from classifier.codes import CodeSuggestion, Scheme, is_right
from classifier.codes.columns import Columns
from classifier.codes.decision import decide
from classifier.codes.reliability import score_suggestions

ACR = Scheme.acr()


def decided(anatomy, pathology):
    given = {"anatomy": anatomy, "pathology": pathology}
    columns = {axis: Columns(ACR, axis, found) for axis, found in given.items()}
    rows = {axis: np.array([[given[axis][code] for code in tree.codes]]) for axis, tree in columns.items()}
    return decide(ACR, columns, rows)[0]


def test_the_macro_area_counts_once_in_the_confidence():
    suggestion = decided(
        {"45": 0.6, "44": 0.2, "60": 0.2}, {"441": 0.4, "432": 0.39, "421": 0.01, "621": 0.2}
    )
    assert (suggestion.code, suggestion.confidence) == ("45.41", pytest.approx(0.6 * 0.4 / 0.8))


def test_axes_that_favour_different_areas_settle_on_the_best_pair():
    suggestion = decided({"45": 0.55, "60": 0.45}, {"441": 0.35, "432": 0.2, "621": 0.4, "632": 0.05})
    assert suggestion.code == "45.41"
    assert suggestion.ranked["pathology"] == [("441", 0.35), ("621", 0.35), ("432", 0.2), ("632", 0.05)]


def test_backing_off_never_goes_above_a_legal_depth():
    anatomy = {"4511": 0.3, "4512": 0.25, "44": 0.25, "43": 0.2}
    suggestion = decided(anatomy, {"4411": 0.22, "432": 0.2, "421": 0.2, "475": 0.19, "476": 0.19})
    assert (suggestion.code, suggestion.confidence) == ("451.41", pytest.approx(0.55 * 0.22))
    assert is_right(suggestion, "4512.415", ACR)
    assert not is_right(suggestion, "45.415", ACR)


def test_scores_tell_first_choices_from_codes_that_stop_short():
    ranked = {"anatomy": [("451", 0.3), ("452", 0.3)], "pathology": [("441", 0.9)]}
    sure, short = CodeSuggestion("451.41", 0.95, ranked), CodeSuggestion("45.41", 0.55, ranked)
    scores = score_suggestions([sure, sure, short, short], ["451.41", "4511.41", "452.41", "451.41"], ACR)
    assert (scores["accuracy"], scores["backed_off"]) == (0.5, 0.5)
    assert scores["axes"]["anatomy"] == {"top1": 0.5, "top5": 0.75}
    assert [(part["confidence"], part["accuracy"]) for part in scores["reliability"]] == [
        (0.55, 1),
        (0.95, 0.5),
    ]
    assert scores["calibration_error"] == pytest.approx(0.45)
    rows = {row["threshold"]: (row["coverage"], row["accuracy"], row["exact"]) for row in scores["coverage"]}
    assert (rows[0.5], rows[0.9], rows[0.98]) == ((1, 0.75, 0.25), (0.5, 0.5, 0.5), (0, None, None))
