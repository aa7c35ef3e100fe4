"""How the answers to a question are counted, and the scale on which they are compared."""

from collections.abc import Sequence

import numpy as np

from classifier.agreement.bootstrap import Bootstrap
from classifier.agreement.questions.choices import (
    UNANSWERED,
    Choices,
    Findings,
    Grades,
    Lists,
    PooledFindings,
)
from classifier.agreement.questions.numbers import Numbers
from classifier.agreement.questions.results import Uncertain
from classifier.agreement.questions.scale import Scale
from classifier.questions.form import (
    ABSENT,
    NUMBER,
    ONE,
    ORDINAL,
    PRESENCE,
    PRESENT,
    SEVERAL,
    UNCERTAIN,
    YES_NO,
    Answers,
    Question,
    Value,
)

Values = Sequence[Value | None]
"""One annotator's answer to one question, in each report."""

FINDING_KINDS = (YES_NO, PRESENCE)
POOLED_CHOICES = (PRESENT, ABSENT, UNCERTAIN)
"""What pooled findings' answers are called. "Yes" is the first and "no" the second."""
_UNCERTAIN_AS = {"apart": UNCERTAIN, "present": PRESENT, "absent": ABSENT, "missing": None}
_SCALES = {YES_NO: Findings, PRESENCE: Findings, ONE: Choices, ORDINAL: Grades}


def counted_as(question: Question, value: Value | None, uncertain: Uncertain) -> Value | None:
    """None is no answer."""
    return _UNCERTAIN_AS[uncertain] if question.kind == PRESENCE and value == UNCERTAIN else value


def by_question(questions: Sequence[Question], forms: Sequence[Answers]) -> list[Values]:
    """For each question, its value in each of the forms. Reading each form only once is far quicker."""
    names = [question.name for question in questions]
    if not forms:
        return [()] * len(names)
    return list(zip(*[tuple(map(answers.get, names)) for answers in forms], strict=True))


def scale_of(
    question: Question, values: Sequence[Values], uncertain: Uncertain, bootstrap: Bootstrap
) -> Scale:
    """`values` has each annotator's, and then the reference's."""
    if question.kind == NUMBER:
        return Numbers(bootstrap, np.array(values, dtype=float))
    if question.kind == SEVERAL:
        return _lists(question, values, bootstrap)
    choices = [choice for choice in question.choices if counted_as(question, choice, uncertain) == choice]
    places: dict[object, int] = {None: UNANSWERED}
    for choice in question.choices:
        counted = counted_as(question, choice, uncertain)
        places[choice] = UNANSWERED if counted is None else choices.index(str(counted))
    given = np.array([list(map(places.get, theirs)) for theirs in values], dtype=np.int8)
    return _SCALES[question.kind](bootstrap, given[:, None], choices)


def _lists(question: Question, values: Sequence[Values], bootstrap: Bootstrap) -> Lists:
    places: dict[frozenset[str], int] = {frozenset(): 0}
    given = np.full((len(values), 1, len(values[0])), UNANSWERED)
    for annotator, theirs in enumerate(values):
        for report, value in enumerate(theirs):
            if isinstance(value, list):
                given[annotator, 0, report] = places.setdefault(frozenset(value), len(places))
    members = np.array([[option in chosen for option in question.options] for chosen in places])
    return Lists(bootstrap, given, question.options, members)


def pooled(findings: Sequence[Findings]) -> PooledFindings:
    given = np.concatenate([each.given for each in findings], axis=1)
    choices = POOLED_CHOICES[: max(len(each.choices) for each in findings)]
    return PooledFindings(findings[0].bootstrap, given, choices)
