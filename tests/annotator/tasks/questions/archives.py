"""A study with a form, answered reports to train on, and an archive that nobody has answered."""

import datetime

from annotator.actions.training import train_model
from classifier.questions import Question
from tests.annotator.tasks.questions.answering import set_form
from tests.factories import answer, make_report

FORM = (
    Question("Cyst", "yes_no"),
    Question("Side", "one", ("right", "left")),
    Question("Cyst size", "number", unit="mm"),
)
VAGUE = "FINDINGS: Routine views obtained today, number {number}."


def case(study, number, has_cyst, year=2023):
    side = "left" if number % 3 else "right"
    found = f"There is a cyst of {number} mm." if has_cyst else "There is no cyst."
    text = f"FINDINGS: The {side} breast, view {number}. {found}"
    given = {"Cyst": "yes" if has_cyst else "no", "Side": side} | ({"Cyst size": number} if has_cyst else {})
    return make_report(study, text, date=datetime.date(year, 1 + number % 12, 1)), given


def fill(study, reader, *, train=True):
    """24 answered reports, half with a cyst. Returns 12 of the next year, 9 with one, and 3 vague ones."""
    set_form(study, *FORM)
    for number in range(1, 25):
        report, given = case(study, number, number % 2)
        answer(reader, report, answers=given)
    if train:
        train_model(study=study, task="questions")
    clear = dict(case(study, number, number % 4, 2024) for number in range(30, 42))
    return clear, [make_report(study, VAGUE.format(number=number)) for number in range(3)]
