from math import log

import numpy as np
import pytest

from classifier.links.instances import label_pairs
from classifier.links.language_models import cross_fitted_features, fit_language_models
from classifier.links.paper import paper_instances
from classifier.links.paper_features import COLUMNS, FAMILIES, PAPER_FAMILIES, columns_of, describe
from classifier.word_lists import installed
from tests.classifier.links.simulation import document_of

# Of five sentences, "breast" is in three (idf 0.5108), "cyst", "left" and "mass" in two (0.9163), and the
# other words in one (1.6094). The vectors' lengths are 1.3929, 1.9211, 2.2761, 1.2958 and 1.0491.
REPORT = document_of(
    ["A cyst in the left breast.", "A mass in the RIGHT breast.", "The skin is normal."],
    ["Left cyst.", "Breast mass."],
)


def feature(document, name):
    return describe(document, installed()).features[:, COLUMNS.index(name)].tolist()


def learned(document=REPORT):
    training = paper_instances([REPORT], installed())
    models = fit_language_models(training, label_pairs([REPORT], [{(0, 3)}]))
    return models.features(paper_instances([document], installed()))


def test_there_are_thirteen_features_in_six_families_and_the_papers_are_six():
    assert (len(set(COLUMNS)), len(FAMILIES), len(columns_of(PAPER_FAMILIES))) == (13, 6, 6)
    assert describe(REPORT, installed()).features.shape[1] + learned().shape[1] == 13


def test_f1_is_the_cosine_of_idf_vectors():
    assert feature(REPORT, "similarity") == pytest.approx([0.9303, 0.1786, 0, 0.5461, 0, 0], abs=1e-4)


def test_f2_divides_by_the_sum_over_the_same_finding_and_gives_zero_for_a_zero_sum():
    assert feature(REPORT, "share_of_finding") == pytest.approx([0.8390, 0.1610, 0, 1, 0, 0], abs=1e-4)


def test_f3_divides_by_the_maximum_over_the_same_conclusion():
    assert feature(REPORT, "against_best_finding") == pytest.approx([1, 0.3270, 0, 1, 0, 0], abs=1e-4)


def test_f4_compares_the_words_shared_in_links_with_all_shared_words():
    # With one added, cyst, left, breast and mass have 2, 2, 1, 1 of 6 in links, and 2, 2, 3, 2 of 9 in all.
    assert learned()[:, 0] == pytest.approx([2 * log(1.5), log(0.5), 0, log(0.5 * 0.75), 0, 0])


def test_f5_compares_linked_findings_with_the_others():
    # Seven words, in corpora of 3 + 7 and 5 + 7: cyst and left weigh 2.4, breast 1.2 and the rest 0.6.
    assert learned()[::2, 1] == pytest.approx([log(2.4 * 2.4 * 1.2), log(0.6 * 0.6 * 1.2), log(0.6 * 0.6)])


def test_f6_compares_linked_conclusions_with_the_others():
    assert learned()[:2, 2] == pytest.approx([log(4), -log(4)])


def test_a_repeated_word_counts_twice_and_an_unseen_one_not_at_all():
    assert learned(document_of(["Cyst upon cyst, hamartoma."], ["Hamartoma."]))[0] == pytest.approx(
        [0, 2 * log(2.4), 0]
    )


def test_structural_and_domain_features():
    report = document_of(["A 9 mm left cyst.", "No right mass.", "Clear."], ["Left cyst of 0.9 cm."])
    assert feature(report, "finding_place") == [0, 0.5, 1]
    assert feature(report, "same_side") == [1, -1, 0]
    assert feature(report, "same_negation") == [1, -1, 1]
    assert feature(report, "same_size_or_level") == [1, 0, 0]


def test_a_training_row_learns_nothing_from_its_own_report():
    documents = [document_of([f"Word{i}.", f"Other{i}."], [f"Word{i}."]) for i in range(10)]
    instances, labels = paper_instances(documents, installed()), label_pairs(documents, [{(0, 2)}] * 10)
    assert np.all(fit_language_models(instances, labels).features(instances)[labels, 1] > 0)
    assert not cross_fitted_features(instances, labels).any()
