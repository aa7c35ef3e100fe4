"""Estimated shares of answers against people's labels, on CT-RATE's 18 findings.

    python -m tests.benchmarks.question_shares

The question model was developed on the first 550 rows, so they train and the other rows are the archive. For a
shifted archive, each finding in turn keeps all its positive reports and a third of the others.
"""

import numpy as np

from classifier import questions
from classifier.codes.quantification import CORRECTED, COUNTED
from classifier.questions import QuestionModel
from classifier.questions.quantification import estimator_for
from classifier.text import read_document
from tests.benchmarks.questions import DEVELOPED_ON, answers_in, form_of, rows_of


def show(title, form, suggestions, truths, tested=()):
    found = {"as it is": [], "shifted": []}
    for question in form:
        name = question.name
        record = [(said.by_question[name], given[name]) for said, given in tested if name in said.by_question]
        estimator = estimator_for(question, len(truths), record)
        for row, said in enumerate(suggestions):
            if name in said.by_question:
                estimator.add_suggestion(row, said.by_question[name])
        is_there, rows = np.array([given[name] == "yes" for given in truths]), np.arange(len(truths))
        for archive, kept in (("as it is", rows), ("shifted", rows[is_there | (rows % 3 == 0)])):
            shares, true = estimator.estimate(kept).shares, is_there[kept].mean()
            share, low, high = (part[0] for part in shares[CORRECTED])
            counted = shares[COUNTED].share[0]
            is_covered = low - 1e-9 <= true <= high + 1e-9
            found[archive].append((abs(share - true), abs(counted - true), high - low, is_covered))
    for archive, figures in found.items():
        error, counted, width, _covered = 100 * np.mean(figures, axis=0)
        print(
            f"{title}, {archive}: mean error {error:.1f} points (plain count {counted:.1f}), "
            f"{sum(each[-1] for each in figures)} of {len(figures)} intervals cover, {width:.1f} points wide"
        )


def main():
    rows = rows_of("answers/ct_rate.csv")
    documents = [read_document(row["text"]) for row in rows]
    answers = [answers_in(row, "id", "text") for row in rows]
    form, archive, truths = form_of(answers), documents[DEVELOPED_ON:], answers[DEVELOPED_ON:]
    print(f"{len(archive):,} reports are estimated.")
    show("Starter", form, QuestionModel(form).suggest(archive), truths)
    for size in (50, DEVELOPED_ON):
        model, out_of_fold, _scores = questions.train(documents[:size], answers[:size], form)
        tested = list(zip(out_of_fold, answers, strict=False))
        show(f"{size} answered", form, model.suggest(archive), truths, tested)


if __name__ == "__main__":
    main()
