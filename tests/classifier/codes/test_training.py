import csv
import json
import random

import numpy as np
import pytest
from joblib import parallel_config

from classifier.codes import Scheme, fit, load_coder, train
from classifier.codes.reliability import score_suggestions
from classifier.document import Document
from classifier.errors import InputError, TooLittleData
from classifier.text import read_document
from tests.benchmarks.coder_accuracy import swap_codes
from tests.classifier.codes.invented import coded_documents
from tests.shared import shared_file

ACR = Scheme.acr()


@pytest.fixture(scope="module")
def casimage():
    with shared_file("codes/casimage.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return (
        [read_document(row["text"], "fr") for row in rows],
        [row["code"] for row in rows],
        [row["fold"] for row in rows],
    )


def arbitrary(count, copies):
    """Reports of words all their own, each several times, with codes that nothing else could tell."""
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices("abcdefghij", k=7)) for _ in range(8)) for _ in range(count)]
    codes = [f"9{rng.randrange(1, 9)}.77" for _ in texts]
    return texts * copies, codes * copies


@pytest.mark.parametrize("method", ["default", "paper"])
def test_results_keep_step_with_the_reports_and_survive_the_file(method):
    documents, codes = coded_documents(72)
    documents[5], codes[9] = Document("Not performed."), "81.21"
    steps = []
    trained = train(documents, codes, ACR, method=method, progress=lambda *step: steps.append(step))
    assert steps == [(done, 6) for done in range(7)]
    assert (trained.out_of_fold[5], trained.miscoded[5], trained.out_of_fold[9].code) == (None, None, "44.21")
    assert np.argmax([doubt or 0 for doubt in trained.miscoded]) == 9
    assert trained.miscoded[0] is None
    scores = json.loads(json.dumps(trained.scores, allow_nan=False))
    assert (scores["reports"], scores["too_short"]) == (71, 1)
    assert scores["accuracy"] > 0.9
    model = load_coder(trained.model.to_bytes())
    assert (model.method, model.suggest(documents)) == (method, trained.model.suggest(documents))
    truth, probabilities = model.held_out["anatomy"]
    assert [model.codes["anatomy"][column] for column in truth] == [
        code[:2] for code in codes[:5] + codes[6:]
    ]
    assert (probabilities.argmax(axis=1) == truth).mean() > 0.9
    assert (probabilities != trained.model.held_out["anatomy"].probabilities).nnz == 0


def test_identical_texts_and_patients_never_score_each_other():
    texts, codes = arbitrary(40, 3)
    varied = [Document(f"{text} {number}") for number, text in enumerate(texts)]
    assert train(varied, codes, ACR).scores["accuracy"] > 0.8
    assert train(varied, codes, ACR, groups=texts).scores["accuracy"] < 0.35
    assert train([Document(text) for text in texts], codes, ACR).scores["accuracy"] < 0.35


def test_the_papers_confidence_is_brought_down_to_its_accuracy():
    texts, codes = arbitrary(60, 1)
    documents = [
        Document(f"{text} {document.text}")
        for text, document in zip(texts, coded_documents(60)[0], strict=True)
    ]
    trained = train(documents, codes, ACR, method="paper")
    confidence = np.mean([suggestion.confidence for suggestion in trained.out_of_fold])
    assert confidence == pytest.approx(trained.scores["accuracy"], abs=0.12)


def test_the_backend_changes_nothing():
    documents, codes = coded_documents(36)
    with parallel_config(backend="threading", n_jobs=2):
        shared = train(documents, codes, ACR)
    assert shared.model.to_bytes() == train(documents, codes, ACR).model.to_bytes()


def test_two_reports_are_enough_and_fewer_are_refused():
    documents, codes = coded_documents(2)
    assert train(documents, codes, ACR).scores["folds"] == 2
    for some in ([documents[0]] * 2, [Document("Not done.")] * 2):
        with pytest.raises(TooLittleData):
            train(some, codes, ACR)
    with pytest.raises(InputError, match="two digits"):
        train(documents, ["8.9", "45.41"], ACR)


def test_casimage_by_its_folds_meets_the_targets(casimage):
    documents, codes, folds = casimage
    suggestions, truth = [], []
    for fold in sorted(set(folds)):
        taught, tested = (
            [row for row, each in enumerate(folds) if (each == fold) == test] for test in (False, True)
        )
        coder = fit([documents[row] for row in taught], [codes[row] for row in taught], ACR)
        suggestions += coder.suggest([documents[row] for row in tested])
        truth += [codes[row] for row in tested]
    scores = score_suggestions(suggestions, truth, ACR)
    anatomy, pathology = scores["axes"].values()
    assert anatomy["top1"] >= 0.56 and anatomy["top5"] >= 0.80
    assert pathology["top1"] >= 0.63 and pathology["top5"] >= 0.73
    assert scores["calibration_error"] < 0.07


def test_swapped_codes_of_casimage_come_first(casimage):
    documents, codes, _ = casimage
    noisy = swap_codes(codes, random.Random(0), codes)
    first = np.argsort([-(doubt or 0) for doubt in train(documents, noisy, ACR).miscoded])[:30]
    assert np.mean([noisy[row] != codes[row] for row in first]) >= 0.85
