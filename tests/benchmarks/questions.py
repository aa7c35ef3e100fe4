"""The question model against people's labels: with no answers, with 50, and trained.

    python -m tests.benchmarks.questions [--only ct_rate openi birads languages] [--questions]

The rules and the learner were developed on CT-RATE's first 550 rows and Open-i's training part. Each question is its
column's name, with no terms.
"""

import argparse
import csv
import json
import time
from statistics import fmean

from classifier import questions
from classifier.questions import Form, Question, QuestionModel
from classifier.text import read_document
from tests.shared import DATA

DEVELOPED_ON = 550
FEW = 50
SECTIONS = ("indication", "comparison", "findings", "impression")
ANY_REGION = (
    "Pleural effusion",
    "Lung nodule",
    "Atelectasis",
    "Fracture",
    "Lymphadenopathy",
    "Metastasis",
    "Cyst",
    "Ascites",
    "Hemorrhage",
    "Stenosis",
    "Hernia",
    "Liver lesion",
)


def rows_of(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def answers_in(row, *others):
    return {name: "yes" if cell == "1" else "no" for name, cell in row.items() if name not in others}


def form_of(answers):
    return Form(tuple(Question(name, "yes_no") for name in answers[0]))


def show(title, scores, each_question):
    low, high = scores["f_interval"]
    print(
        f"{title}: micro-F {scores['f']:.3f} ({low:.3f} to {high:.3f}), precision {scores['precision']:.3f}, "
        f"recall {scores['recall']:.3f}, calibration error {scores['calibration_error']:.3f}"
    )
    for name, row in scores["questions"].items() if each_question else ():
        print(f"    {name}: F {row['f'] or 0:.2f} of {row['positives']}")


def timed_score(model, documents, answers):
    model.suggest(documents[:1])
    start = time.process_time()
    scores = questions.score(model, documents, answers)
    print(f"  ({1000 * (time.process_time() - start) / len(documents):.1f} ms a report)")
    return scores


def ct_rate(each_question):
    rows = rows_of("answers/ct_rate.csv")
    documents = [read_document(row["text"], "en") for row in rows]
    answers = [answers_in(row, "id", "text") for row in rows]
    form, aside = form_of(answers), (documents[DEVELOPED_ON:], answers[DEVELOPED_ON:])
    show("CT-RATE, last 250, no answers", timed_score(QuestionModel(form), *aside), each_question)
    few = []
    for start in range(0, 5 * FEW, FEW):
        model = questions.train(documents[start : start + FEW], answers[start : start + FEW], form).model
        few.append(questions.score(model, *aside)["f"])
    print(f"CT-RATE, last 250, after {FEW}: micro-F {fmean(few):.3f}, of", *(f"{each:.3f}" for each in few))
    model = questions.train(documents[:DEVELOPED_ON], answers[:DEVELOPED_ON], form).model
    show(f"CT-RATE, last 250, after {DEVELOPED_ON}", timed_score(model, *aside), each_question)
    result = questions.evaluate(documents, answers, form)
    show("CT-RATE, all, no answers", result["untrained"], each_question)
    show("CT-RATE, all, five folds", result, each_question)


def openi(each_question):
    reports = {row["uid"]: row for row in rows_of("reports/openi.csv")}
    parts = {"train": ([], []), "test": ([], [])}
    for row in rows_of("answers/openi_findings.csv"):
        report = reports.get(row["uid"], {})
        sections = [f"{name.upper()}: {report[name]}" for name in SECTIONS if report.get(name, "").strip()]
        if sections:
            parts[row["part"]][0].append(read_document("\n\n".join(sections), "en"))
            parts[row["part"]][1].append(answers_in(row, "uid", "part"))
    form = form_of(parts["train"][1])
    show("Open-i, test part, no answers", timed_score(QuestionModel(form), *parts["test"]), each_question)
    model = questions.train(*parts["train"], form).model
    show("Open-i, test part, trained", timed_score(model, *parts["test"]), each_question)


def birads(each_question):
    """The category is printed in these reports, so this measures reading it, and not grading."""
    rows = rows_of("reports/mammography_es.csv")[::4]
    form = Form((Question("BI-RADS category", "ordinal", tuple("0123456")),))
    answers = [{"BI-RADS category": row["birads"][:1] or None} for row in rows]
    scores = questions.score(QuestionModel(form), [read_document(row["text"], "es") for row in rows], answers)
    print(f"Spanish mammograms, every fourth, no answers: {scores['accuracy']:.3f} of {len(rows)} right")


def languages(each_question):
    """English questions on PARROT's originals, against the same on their English translations."""
    rows = [json.loads(line) for line in (DATA / "reports/parrot.jsonl").read_text("utf-8").splitlines()]
    model = QuestionModel(form_of([ANY_REGION]))
    for language in sorted({row["language"] for row in rows}):
        own = [row for row in rows if row["language"] == language]
        translated = model.suggest([read_document(row["english"], "en") for row in own])
        originals = [read_document(row["text"], language) for row in own]
        scores = questions.score(model, originals, [each.answers for each in translated])
        show(f"PARROT, {len(own)} in {language} against their translations", scores, each_question)


def main():
    benchmarks = {"ct_rate": ct_rate, "openi": openi, "birads": birads, "languages": languages}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=list(benchmarks))
    parser.add_argument("--questions", action="store_true", help="list each question's F")
    options = parser.parse_args()
    for name in options.only:
        benchmarks[name](options.questions)


if __name__ == "__main__":
    main()
