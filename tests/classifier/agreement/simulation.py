"""Simulated readers, for the interval tests and the benchmarks."""

import numpy as np

from classifier.agreement.codes import CodedReport
from classifier.agreement.links import LinkedReport
from classifier.agreement.questions import AnsweredReport, Reference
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


def answered_reports(count, questions, names, random, blank=0.0):
    """Findings of 15% prevalence, grades and sizes. The reference is the truth."""
    columns = {}
    for question in questions:
        shape = (count, len(names))
        if question.kind == "number":
            truth = random.gamma(4, 4, (count, 1))
            values = np.hstack([truth + random.normal(0, 2, shape), truth]).round(1)
        elif question.kind == "ordinal":
            truth = random.integers(len(question.options), size=(count, 1))
            given = np.clip(
                truth + random.normal(0, 0.5, shape).round().astype(int), 0, len(question.options) - 1
            )
            values = np.array(question.options)[np.hstack([given, truth])]
        else:
            truth = random.random((count, 1)) < 0.15
            given = random.random(shape) < np.where(truth, 0.88, 0.03)
            values = np.where(np.hstack([given, truth]), *question.choices[:2])
        columns[question.name] = values.tolist()
    reports = []
    for report in range(count):
        forms = [
            {name: rows[report][place] for name, rows in columns.items()} for place in range(len(names) + 1)
        ]
        if blank:
            forms[:-1] = [
                {name: one for name, one in form.items() if random.random() > blank} for form in forms[:-1]
            ]
        reports.append(
            AnsweredReport(dict(zip(names, forms[:-1], strict=True)), reference=Reference(forms[-1]))
        )
    return reports
