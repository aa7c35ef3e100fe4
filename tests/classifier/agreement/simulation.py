"""Simulated readers, for the interval tests and the benchmarks."""

import numpy as np

from classifier.agreement.codes import CodedReport
from classifier.agreement.links import LinkedReport
from classifier.agreement.results import MODEL, Annotator

TRAINED = Annotator("model", MODEL, trained=True)


def panel(readers):
    return [*(Annotator(f"reader-{i + 1}") for i in range(readers)), TRAINED]


def linked_reports(count, annotators, random, missing=0.0):
    """Reports of uneven length and difficulty, read by strict and liberal readers, with F near 0.5."""
    strictness = [*np.linspace(2.05, 1.55, len(annotators) - 1), 1.8]
    reports = []
    for _ in range(count):
        findings, conclusions = 2 + int(random.gamma(3.5, 2.8)), 1 + int(random.gamma(2, 3.2))
        relatedness = random.normal(size=(findings, conclusions))
        difficulty = random.lognormal(-0.9, 0.45)
        answers = {}
        for annotator, threshold in zip(annotators, strictness, strict=True):
            seen = relatedness + difficulty * random.normal(size=relatedness.shape)
            if random.random() >= missing:
                answers[annotator.name] = (np.argwhere(seen > threshold) + np.array([0, findings])).tolist()
        paragraphs = [i // 3 for i in range(findings)] + [findings + i // 2 for i in range(conclusions)]
        reports.append(LinkedReport(answers, [False] * findings + [True] * conclusions, paragraphs))
    return reports


def coded_reports(count, annotators, random, missing=0.0):
    """A long tail of ACR codes. On hard reports readers slip to a neighbouring code."""
    codes = [
        f"{area}{site}.{kind}{sub}{leaf}"
        for area in range(10)
        for site in (1, 2, 3)
        for kind in (2, 3, 4)
        for sub in (1, 2, 3)
        for leaf in ("", "1", "2")
    ]
    weights = 1 / np.random.default_rng(0).permutation(np.arange(1, len(codes) + 1))
    reports = []
    for truth in random.choice(len(codes), size=count, p=weights / weights.sum()):
        slips = random.random(len(annotators)) < random.beta(1, 3)
        given = (truth + slips * random.choice([-27, -3, -1, 1, 3, 9, 81], size=len(annotators))) % len(codes)
        answered = random.random(len(annotators)) >= missing
        rows = zip(annotators, given, answered, strict=True)
        reports.append(CodedReport({annotator.name: codes[code] for annotator, code, there in rows if there}))
    return reports
