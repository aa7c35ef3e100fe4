"""The shapes of what an analysis of questions holds under `own`. They name all that is needed to show them."""

from typing import Literal, TypedDict

from classifier.agreement.results import Estimate

Uncertain = Literal["apart", "present", "absent", "missing"]
"""How "uncertain" is counted: as an answer of its own, as one of the other two, or as no answer."""

Figures = dict[str, Estimate]
"""By measure. Which there are depends on the kind of question."""


class Row(TypedDict):
    reports: int
    figures: Figures


class Cell(TypedDict):
    """How often the first side gave one answer and the second side another."""

    first: str
    second: str
    count: int


class Named(Row):
    name: str


class Between(Row):
    a: str
    b: str


class Pair(Between):
    table: list[Cell]


class Option(TypedDict):
    """One option against the rest. `first` is the annotator, and `second` the reference."""

    option: str
    both: int
    only_first: int
    only_second: int
    neither: int
    figures: Figures


class Accuracy(Named):
    """On `helped` of the reports the annotator had a part in the reference, and on `alone` it is theirs only."""

    helped: int
    alone: int
    table: list[Cell]
    options: list[Option]


class Dot(TypedDict):
    mean: float
    difference: float
    reports: int


class Plot(TypedDict):
    """Bland and Altman's, of `a` minus what it is `against`."""

    a: str
    b: str
    against: Literal["annotator", "readers", "reference"]
    reports: int
    points: list[Dot]
    bias: float
    lower: float | None
    upper: float | None


class Block(TypedDict):
    """All the figures of one question, or of several together.

    `overall` is among the readers, and `annotators` has each one's mean against the other readers. `differences`
    are `a`'s accuracy minus `b`'s, on the reports that both answered.
    """

    choices: list[str]
    overall: Row
    annotators: list[Named]
    pairs: list[Pair]
    accuracy: list[Accuracy]
    differences: list[Between]


class QuestionBlock(Block):
    """`unanswered` counts submitted forms that leave it out, and `unsettled` answered reports with no reference."""

    name: str
    kind: Literal["yes_no", "presence", "one", "several", "ordinal", "number"]
    unit: str
    retired: bool
    unanswered: int
    unsettled: int
    sources: dict[str, int]
    plots: list[Plot]


class FormAnalysis(TypedDict):
    """`findings` pools the yes-or-no and presence questions. `mean` is over all the questions but numbers."""

    uncertain: Uncertain
    count_helped: bool
    questions: list[QuestionBlock]
    findings: Block | None
    mean: Block | None
