import math

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from classifier.document import Document, Sentence
from classifier.links.mining import Example, Term, association_scores, mine


def reports(*pairs, language="en", first=100):
    for key, (finding, conclusion) in enumerate(pairs, first):
        text = f"{finding} {conclusion}"
        sentences = (
            Sentence(0, len(finding), "findings"),
            Sentence(len(finding) + 1, len(text), "conclusion"),
        )
        yield key, Document(text, sentences, language), [(0, 1)]


PAIRS = [
    ("There is left consolidation.", "Pneumonia."),
    ("Consolidations are seen.", "Pneumonia."),
    ("Right consolidation.", "Likely pneumonia."),
    ("Consolidation.", "Infarct."),
    ("No consolidation.", "No pneumonia."),
    ("No consolidation.", "No pneumonia."),
    ("Pleural effusion.", "Pleural effusion."),
    ("Pleural effusion.", "Pleural effusion."),
]


def test_scores_agree_with_scipy_and_the_definition():
    npmi, g2 = association_scores(np.array([10]), np.array([15]), np.array([30]), 100)
    expected = chi2_contingency([[10, 5], [20, 65]], correction=False, lambda_="log-likelihood")
    assert g2[0] == pytest.approx(expected.statistic)
    assert npmi[0] == pytest.approx(math.log(0.1 / (0.15 * 0.3)) / -math.log(0.1))


def test_counts_examples_and_negation():
    mining = mine(reports(*PAIRS))
    found = {(a.finding, a.conclusion): a for a in mining.associations}
    assert (mining.reports, mining.links, mining.complete) == (8, 8, True)
    assert set(found) == {
        (Term("consolidation", False), Term("pneumonia", False)),
        (Term("consolidation", True), Term("pneumonia", True)),
        (Term("pleural effusion", False), Term("pleural effusion", False)),
    }
    pneumonia = found[Term("consolidation", False), Term("pneumonia", False)]
    assert (pneumonia.links, pneumonia.reports, pneumonia.finding_links, pneumonia.conclusion_links) == (
        3,
        3,
        4,
        3,
    )
    assert pneumonia.examples == (Example(100, 0, 1), Example(101, 0, 1), Example(102, 0, 1))
    assert [a.finding.text for a in mining.associations if a.repeats] == ["pleural effusion"]


def test_each_language_is_mined_as_if_it_were_alone():
    french = [("Consolidation.", "Pneumonie.")] * 2 + [("Kyste.", "Bénin.")] * 2
    # Every Italian link has these two terms, so among Italian links they meet no more often than chance.
    italian = [("Nodulo.", "Tumore.")] * 3
    parts = [
        list(reports(*PAIRS)),
        list(reports(*french, language="fr", first=200)),
        list(reports(*italian, language="it", first=300)),
    ]
    mixed = mine(report for part in parts for report in part)
    assert set(mixed.associations) == {each for part in parts for each in mine(part).associations}
    assert {(each.language, each.all_links) for each in mixed.associations} == {("en", 8), ("fr", 4)}
    assert mixed.links == 15


def test_the_limit_keeps_the_best_and_says_so():
    mining = mine(reports(*PAIRS), limit=1)
    assert mining.associations == mine(reports(*PAIRS)).associations[:1]
    assert not mining.complete


def test_many_links_in_one_report_are_no_association():
    text = "Bulge. Bulge. Stenosis."
    sentences = (Sentence(0, 6, "findings"), Sentence(7, 13, "findings"), Sentence(14, 23, "conclusion"))
    mining = mine([(1, Document(text, sentences), [(0, 2), (1, 2)]), *reports(*PAIRS)])
    assert "bulge" not in {a.finding.text for a in mining.associations}


@pytest.mark.parametrize("pairs", [[], [("...", "1.")], [("Cyst.", "Benign.")] * 3])
def test_nothing_to_learn_gives_no_association(pairs):
    assert mine(reports(*pairs)).associations == []
