"""The coders of several codes a report, and what is counted from them."""

import random

import numpy as np
import pytest

from classifier.agreement.consensus import majority_codes
from classifier.code_lists import answer_of, codes_of
from classifier.codes import Scheme, load_coder, quantification
from classifier.codes.several.measures import pooled
from classifier.codes.several.starter import SetStarter
from classifier.codes.several.training import train
from classifier.codes.suggestion import evidence_for
from classifier.text import read_document
from tests.classifier.codes.invented import FINDINGS, several_coded_texts

SCHEME = Scheme.from_rows([{"code": "X"}, *({"code": code, "parent": "X"} for code in FINDINGS)])


def documents(*texts):
    return [read_document(text, "en") for text in texts]


@pytest.fixture(scope="module")
def trained():
    texts, answers = several_coded_texts(80)
    answers[0] = answer_of(code for code in FINDINGS if code not in codes_of(answers[0]))
    return train(documents(*texts), answers, SCHEME)


@pytest.mark.parametrize(
    ("answers", "majority"),
    [("AB BA BC", "BA"), ("AB A", None), ("A B C", None), ("- - A", ""), ("AB CB DB", "B")],
)
def test_a_code_needs_more_than_half(answers, majority):
    found = majority_codes([answer_of(each.strip("-")) for each in answers.split()])
    assert found == (majority and answer_of(majority))


def test_scores_are_pooled_over_codes():
    scores = pooled([{"A", "B"}, {"A"}], [{"A"}, {"A", "B", "C"}])
    assert scores == pytest.approx(
        {"precision": 2 / 3, "recall": 1 / 2, "micro_f1": 4 / 7, "macro_f1": 1 / 3}
    )


def test_a_stored_model_codes_what_is_stated_and_not_what_is_denied_or_suspected(trained):
    (document,) = documents("IMPRESSION: There is a quorl. No blenk. Possible snarv. There is a dwimp.")
    model = load_coder(trained.model.to_bytes())
    (suggestion,) = model.suggest([document])
    assert set(suggestion.codes) == {"Q", "D"}
    assert [suggestion] == trained.model.suggest([document])
    marked = " ".join(
        document.text[start:end] for start, end in evidence_for(model, document, suggestion.code)
    )
    assert "quorl" in marked and "dwimp" in marked


def test_the_report_with_wrong_codes_is_the_most_suspect(trained):
    assert np.argmax([doubt or 0 for doubt in trained.miscoded]) == 0


def test_shares_follow_a_shift_and_count_a_report_once_under_a_parent(trained):
    texts, answers = several_coded_texts(300, seed=1)
    chance = random.Random(0)
    kept = [row for row, answer in enumerate(answers) if "Q" in codes_of(answer) or chance.random() < 0.2]
    readings = quantification.read(trained.model, documents(*(texts[row] for row in kept)))
    archive = quantification.Archive(SCHEME, [], trained.model, readings)
    shares = archive.estimate([], range(len(kept))).shares["default"]["code"]
    for node, share, low, high in zip(archive.nodes["code"], *shares, strict=True):
        true = np.mean([node == "X" or node in codes_of(answers[row]) for row in kept])
        assert low <= true <= high and share == pytest.approx(true, abs=0.05), node


def test_without_labels_each_stated_finding_has_a_code():
    titles = {"CM": "Cardiomegaly", "EFF": "Pleural effusion", "PTX": "Pneumothorax", "PNA": "Pneumonia"}
    starter = SetStarter(Scheme.from_rows({"code": code, "title": title} for code, title in titles.items()))
    text = "IMPRESSION: Enlarged heart. Small left pleural effusion. No pneumothorax. Possible pneumonia."
    (suggestion,) = starter.suggest(documents(text))
    assert set(suggestion.codes) == {"CM", "EFF"}
