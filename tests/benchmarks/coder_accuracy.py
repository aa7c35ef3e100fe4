"""The default coder on real codes: accuracy, calibration, few examples, and finding miscoded reports.

    python -m tests.benchmarks.coder_accuracy

It reads the evaluation data folder (RADLOOM_TEST_DATA).
"""

import csv
import json
import random
from collections import Counter

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from classifier.codes import Scheme, first_choice, fit, title_coder, too_short, train
from classifier.codes.coder import fit_default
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


def cross_validate(scheme, documents, codes, folds, examples):
    suggestions = [None] * len(codes)
    for fold in range(5):
        taught = np.random.default_rng(fold).permutation(np.flatnonzero(folds != fold))[:examples]
        coder = fit([documents[row] for row in taught], [codes[row] for row in taught], scheme)
        tested = np.flatnonzero(folds == fold)
        for row, suggestion in zip(tested, coder.suggest([documents[row] for row in tested]), strict=True):
            suggestions[row] = suggestion
    return suggestions


def show(label, suggestions, codes, scheme):
    scores = score_suggestions(suggestions, codes, scheme)
    figures = [
        f"{axis} {found['top1']:.3f} (top 5: {found['top5']:.3f})" for axis, found in scores["axes"].items()
    ]
    if scheme.is_acr:
        area = np.mean(
            [suggestion.code[0] == code[0] for suggestion, code in zip(suggestions, codes, strict=True)]
        )
        figures.append(f"macro-area {area:.3f}")
    print(
        f"{label:24}", *figures, f"calibration error {scores['calibration_error']:.3f}", sep="  ", flush=True
    )
    return scores


def swap_codes(codes, rng, pool):
    """A tenth of the codes, each replaced by another from `pool`."""
    noisy = list(codes)
    for row in rng.sample(range(len(codes)), len(codes) // 10):
        noisy[row] = rng.choice([code for code in pool if code != codes[row]])
    return noisy


def both_learners():
    """Chest reports by their first MeSH problem: real text in enough bulk to try the cascade on."""
    with (DATA / "reports" / "openi.csv").open(encoding="utf-8", newline="") as file:
        text = "INDICATION: {indication}\n\nFINDINGS: {findings}\n\nIMPRESSION: {impression}"
        rows = [row for row in csv.DictReader(file) if row["findings"] or row["impression"]]
    documents, codes, folds = folded((text.format(**row), row["Problems"].split(";")[0]) for row in rows)
    scheme = Scheme.from_rows({"code": code, "title": "", "parent": ""} for code in sorted(set(codes)))
    texts, codes, right = (
        np.array([document.text for document in documents], object),
        np.array(codes, object),
        Counter(),
    )
    for fold in range(5):
        taught, tested = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        for name, large in (("ridge", False), ("cascade", True)):
            groups = group_reports(texts[taught])
            coder = fit_default(
                [documents[row] for row in taught], codes[taught], scheme, groups, large=large
            )
            found = [first_choice(each, scheme) for each in coder.suggest([documents[row] for row in tested])]
            right[name] += (codes[tested] == found).sum()
        peer = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), LinearSVC(random_state=0))
        right["linear SVM"] += (
            peer.fit(texts[taught], codes[taught]).predict(texts[tested]) == codes[tested]
        ).sum()
    print(
        f"openi, {len(codes):,} reports:",
        *(f"{name} {hits / len(codes):.3f}" for name, hits in right.items()),
        sep="  ",
    )


def main():
    both_learners()
    for read in (casimage, medpix, cmc):
        scheme, documents, codes, _ = data = read()
        if scheme.is_acr:
            show(f"{read.__name__}, titles only", title_coder(scheme).suggest(documents), codes, scheme)
        for examples in (40, None):
            scores = show(
                f"{read.__name__}, {examples or 'all'}", cross_validate(*data, examples), codes, scheme
            )
        for part in scores["reliability"] if read is casimage else ():
            print("    confidence {confidence:.2f}: right {accuracy:.2f} of {reports}".format(**part))
    scheme, documents, codes, _ = casimage()
    for name, pool in (("another report's", codes), ("any code in use", sorted(set(codes)))):
        found = []
        for seed in range(5):
            noisy = swap_codes(codes, random.Random(seed), pool)
            first = np.argsort([-(doubt or 0) for doubt in train(documents, noisy, scheme).miscoded])[:30]
            found.append(sum(noisy[row] != codes[row] for row in first))
        print(f"casimage, a tenth swapped for {name}: swapped among the first 30, by seed: {found}")


if __name__ == "__main__":
    main()
