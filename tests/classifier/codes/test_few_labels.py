"""The trained coder builds on what the lexicon and the titles say without any label."""

from unittest import mock

import numpy as np
import pytest

from classifier.codes import (
    CodeLearner,
    RidgeLearner,
    Scheme,
    first_choice,
    fit,
    load_coder,
    title_coder,
    train,
)
from classifier.codes.candidates import MOST_UNUSED
from classifier.codes.subjects import read_report
from classifier.text import read_document
from tests.classifier.codes.invented import coded_documents

ACR = Scheme.acr()
UNTITLED = Scheme.from_rows({"code": code, "title": "", "parent": ""} for code in ("A", "B"))


def report(conclusion, language="en"):
    header = {"en": "IMPRESSION", "de": "BEURTEILUNG"}[language]
    return read_document(f"1 2 3 4 5.\n\n{header}: {conclusion}.", language)


def first(coder, document):
    return first_choice(coder.suggest([document])[0], coder.scheme)


@pytest.mark.parametrize("labels", [1, 5, 20])
def test_labels_on_other_subjects_do_not_cost_what_was_known(labels):
    document = report("Large right pneumothorax")
    assert first(fit(*coded_documents(labels), ACR), document) == first(title_coder(ACR), document) == "66.73"


def test_a_sites_habit_overrules_the_outline():
    documents, codes = coded_documents(24)
    habit = [
        report(f"{size} pneumothorax") for size in ("Small", "Left", "Apical", "Recurrent", "New", "Tiny")
    ]
    coder = fit([*documents, *habit], [*codes, *["60.99"] * len(habit)], ACR)
    assert first(coder, report("Large right pneumothorax")) == "60.99"


def test_a_label_carries_over_to_related_concepts_and_other_languages():
    taught = ["Scaphoid fracture", "Broken capitate", "Kidney stone", "Ureteric calculus"]
    coder = fit([report(each) for each in taught], ["A", "A", "B", "B"], UNTITLED)
    assert first(coder, report("Fraktur des Os lunatum", "de")) == "A"
    assert first(coder, report("Nephrolithiasis")) == "B"


def test_a_few_labels_that_contradict_the_outline_lower_the_confidence():
    documents, codes = coded_documents(8)
    unseen = [report("Large right pneumothorax")]
    agreeing = [first(title_coder(ACR), document) for document in documents]
    unforeseeable = [f"{code[:2]}.8{number}" for number, code in enumerate(codes)]
    sure, unsure = (
        fit(documents, given, ACR).suggest(unseen)[0].confidence for given in (agreeing, unforeseeable)
    )
    assert unsure < sure / 2


def test_a_large_scheme_adds_only_its_upper_levels_to_a_model():
    taught = {"Scaphoid fracture": "S62.0", "Kidney stone": "N20.0", "Acute appendicitis": "K35.80"}
    coder = load_coder(
        fit([report(each) for each in taught], list(taught.values()), Scheme.icd10()).to_bytes()
    )
    assert set(taught.values()) <= set(coder.codes["code"])
    assert len(coder.codes["code"]) < MOST_UNUSED
    assert len(coder.to_bytes()) < 1_000_000
    assert first(coder, report("Acute pulmonary embolism")).startswith("I26")


def test_cross_validation_reads_each_report_once_and_keeps_nothing():
    documents, codes = coded_documents(6)
    with mock.patch("classifier.codes.first_look.read_report", wraps=read_report) as reading:
        model = train(documents, codes, ACR).model
        assert reading.call_count == 6
        model.suggest(documents)
        assert reading.call_count == 12


def test_the_starters_worth_sets_its_say():
    documents, codes = coded_documents(12)
    unseen = [report("Large right pneumothorax")]

    def chance(worth):
        learner = CodeLearner(ridge=RidgeLearner(starter_worth=worth)).fit(documents, codes, ACR)
        return learner.predict_proba(unseen)["anatomy"][0, learner.model_.codes["anatomy"].index("66")]

    assert np.all(np.diff([chance(worth) for worth in (0, 10, 1000)]) > 0)
