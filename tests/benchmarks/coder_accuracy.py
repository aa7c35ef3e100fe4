"""The default coder on real codes: accuracy, calibration, few examples, and finding miscoded reports.

    python -m tests.benchmarks.coder_accuracy [curve] [titles] [cascade] [cost] [miscoded]

It reads the evaluation data folder (RADLOOM_TEST_DATA), and runs every part unless some are named.
"""

import csv
import json
import random
import sys
import time
from collections import Counter, defaultdict

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from classifier.codes import CodeLearner, Scheme, fit, score, title_coder, too_short, train
from classifier.codes.first_look import looking_once
from classifier.codes.reliability import score_suggestions
from classifier.folds import assign_folds, group_reports
from classifier.text import read_document
from tests.shared import DATA


def rows_of(name):
    with (DATA / "codes" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def folded(cases):
    cases = [(text, code) for text, code in cases if code and not too_short(text)]
    texts = [text for text, _ in cases]
    return (
        [read_document(text, "en") for text in texts],
        [code for _, code in cases],
        assign_folds(group_reports(texts), 5),
    )


def casimage():
    rows = rows_of("casimage.csv")
    documents = [read_document(row["text"], "fr") for row in rows]
    return (
        Scheme.acr(),
        documents,
        [row["code"] for row in rows],
        np.array([int(row["fold"]) for row in rows]),
    )


def medpix():
    scheme = Scheme.acr()
    text = "HISTORY: {history}\n\nFINDINGS: {findings}\n\nIMPRESSION: {impression}"
    return scheme, *folded(
        (text.format(**row), scheme.read(row["code"]).code) for row in rows_of("medpix.csv")
    )


def cmc():
    """With the first company's codes."""
    with (DATA / "codes" / "cmc2007.jsonl").open(encoding="utf-8") as file:
        cases = [(record["text"], record["annotations"][0]["code"]) for record in map(json.loads, file)]
    return Scheme.from_rows(rows_of("cmc2007_scheme.csv")), *folded(cases)


def openi():
    """Chest reports by their first MeSH problem, with no titles."""
    with (DATA / "reports" / "openi.csv").open(encoding="utf-8", newline="") as file:
        text = "INDICATION: {indication}\n\nFINDINGS: {findings}\n\nIMPRESSION: {impression}"
        rows = [row for row in csv.DictReader(file) if row["findings"] or row["impression"]]
    documents, codes, folds = folded((text.format(**row), row["Problems"].split(";")[0]) for row in rows)
    scheme = Scheme.from_rows({"code": code, "title": "", "parent": ""} for code in sorted(set(codes)))
    return scheme, documents, codes, folds


def splits(documents, codes, folds, examples=None):
    """For each fold: the documents and codes to train on, and the rows to test."""
    for fold in range(5):
        taught = np.random.default_rng(fold).permutation(np.flatnonzero(folds != fold))[:examples]
        yield (
            [documents[row] for row in taught],
            [codes[row] for row in taught],
            np.flatnonzero(folds == fold),
        )


def cross_validate(scheme, documents, codes, folds, examples=None, learner=None):
    """`scheme` may be a function of a fold's training codes."""
    suggestions = [None] * len(codes)
    for taught, given, tested in splits(documents, codes, folds, examples):
        coder = fit(taught, given, scheme(given) if callable(scheme) else scheme, learner=learner)
        for row, suggestion in zip(tested, coder.suggest([documents[row] for row in tested]), strict=True):
            suggestions[row] = suggestion
    return suggestions


def show(label, scores):
    figures = [
        f"{axis} {found['top1']:.3f} (top 5: {found['top5']:.3f})" for axis, found in scores["axes"].items()
    ]
    print(
        f"{label:32}", *figures, f"calibration error {scores['calibration_error']:.3f}", sep="  ", flush=True
    )


@looking_once()
def curve():
    """From no labels to all."""
    for read in (casimage, medpix, cmc):
        scheme, documents, codes, _ = data = read()
        if scheme.is_acr:
            show(f"{read.__name__}, 0", score(title_coder(scheme), documents, codes))
        for examples in (5, 10, 20, 40, None):
            scores = score_suggestions(cross_validate(*data, examples), codes, scheme)
            show(f"{read.__name__}, {examples or 'all'}", scores)
        for part in scores["reliability"] if read is casimage else ():
            print("    confidence {confidence:.2f}: right {accuracy:.2f} of {reports}".format(**part))


def outline_shown_by(codes):
    """The macro-areas, and those nodes of the outline that two or more of these codes lie at or under."""
    whole = Scheme.acr()
    cases = Counter(
        (axis, step)
        for code in codes
        for axis, node in whole.parts(code).items()
        for step in whole.path(axis, node)
    )
    stored = whole.to_json()
    for axis, rows in stored["axes"].items():
        rows[:] = [row for row in rows if len(row[0]) == 1 or cases[axis, row[0]] >= 2]
    return Scheme.from_json(stored)


def titles():
    """The outline was written with these cases in view. The lexicon points only to nodes that a scheme has."""
    for read in (casimage, medpix):
        scheme, *data = read()
        for name, cut in (
            ("training folds' nodes", outline_shown_by),
            ("macro-areas only", outline_shown_by([])),
        ):
            show(f"{read.__name__}, {name}", score_suggestions(cross_validate(cut, *data), data[1], scheme))


@looking_once()
def cascade():
    """Ridge has a limit and the cascade has none. How many more reports does the cascade need, to make up?"""
    scheme, documents, codes, folds = data = openi()
    tried = [(f"ridge, {examples or 'all'}", examples, None) for examples in (150, 375, 750, 1500, None)]
    for name, examples, learner in [*tried, ("cascade, all", None, CodeLearner(most_for_ridge=0))]:
        show(f"openi, {name}", score_suggestions(cross_validate(*data, examples, learner), codes, scheme))
    right = 0
    for taught, given, tested in splits(documents, codes, folds):
        peer = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), LinearSVC(random_state=0))
        found = peer.fit([each.text for each in taught], given).predict(
            [documents[row].text for row in tested]
        )
        right += sum(codes[row] == code for row, code in zip(tested, found, strict=True))
    print(f"openi, linear SVM, all: {right / len(codes):.3f} of {len(codes):,}")


def cost():
    """Processor time and file size. MedPix's codes stand for ICD-10 codes drawn at random."""
    _, documents, codes, _ = medpix()
    icd10 = Scheme.icd10()
    listed = random.Random(0).sample(
        [code for code in icd10.nodes("code") if icd10.is_legal("code", code)], 1000
    )
    short = Scheme.from_rows(
        {"code": code, "title": icd10.title("code", code), "parent": ""} for code in listed
    )
    drawn = defaultdict(iter(listed).__next__)
    few = documents[:300], [drawn[code] for code in codes[:300]]
    chest = openi()
    for name, (scheme, documents, codes, *_), learner in (
        ("300 reports, 1,000 codes", (short, *few), None),
        ("300 reports, ICD-10-CM", (icd10, *few), None),
        ("casimage", casimage(), None),
        ("openi, ridge", chest, None),
        ("openi, cascade", chest, CodeLearner(most_for_ridge=0)),
    ):
        times = [time.process_time()]
        title_coder(scheme).suggest(documents[:1])
        times.append(time.process_time())
        model = train(documents, codes, scheme, learner=learner).model
        times.append(time.process_time())
        model.suggest(documents[:300])
        times.append(time.process_time())
        for document in documents[:100]:
            model.suggest([document])
        reading, training, batch, singly = np.diff([*times, time.process_time()])
        print(
            f"{name:26} titles {reading:.1f} s  training {training:.1f} s  file {len(model.to_bytes()) / 1e6:.1f} MB  "
            f"a report {batch / 0.3:.1f} ms, or alone {singly / 0.1:.1f} ms",
            flush=True,
        )


def swap_codes(codes, rng, pool):
    """A tenth of the codes, each replaced by another from `pool`."""
    noisy = list(codes)
    for row in rng.sample(range(len(codes)), len(codes) // 10):
        noisy[row] = rng.choice([code for code in pool if code != codes[row]])
    return noisy


def miscoded():
    scheme, documents, codes, _ = casimage()
    for name, pool in (("another report's", codes), ("any code in use", sorted(set(codes)))):
        found = []
        for seed in range(5):
            noisy = swap_codes(codes, random.Random(seed), pool)
            first = np.argsort([-(doubt or 0) for doubt in train(documents, noisy, scheme).miscoded])[:30]
            found.append(sum(noisy[row] != codes[row] for row in first))
        print(f"casimage, a tenth swapped for {name}: swapped among the first 30, by seed: {found}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curve, titles, cascade, cost, miscoded)}
    for name in sys.argv[1:] or parts:
        parts[name]()
