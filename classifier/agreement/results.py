"""The shapes of an analysis. They are plain JSON, so a frozen analysis is shown by the same code."""

from typing import Any, NamedTuple, NotRequired, TypedDict

HUMAN = "human"
MODEL = "model"
LEGACY = "legacy"


class Annotator(NamedTuple):
    """`trained` marks the study's own model, as against a model whose answers were imported."""

    name: str
    origin: str = HUMAN
    trained: bool = False


class Estimate(TypedDict):
    """A figure with its 95% interval. `why` explains a missing value or a missing interval."""

    value: float | None
    low: float | None
    high: float | None
    reports: int
    why: str


class Scores(TypedDict):
    """`exact` is the share of equal answers: of sentence pairs for links, of reports for codes."""

    reports: int
    precision: Estimate
    recall: Estimate
    f: Estimate
    kappa: Estimate
    exact: Estimate


class Pair(Scores):
    """`a` against `b`, on the reports that both submitted."""

    a: str
    b: str
    items: int
    both: int
    only_a: int
    only_b: int
    empty_reports: int


class Average(Scores):
    """One annotator averaged over the readers. `compared` counts selections on the shared reports only."""

    name: str
    origin: str
    reader: bool
    answered: int
    selected: int
    compared: int


class Coefficients(TypedDict):
    fleiss: Estimate
    alpha: Estimate
    ac1: Estimate


class Colleague(TypedDict):
    """`verdict` is "better", "worse", "inconclusive" or, with no interval to judge by, "undefined"."""

    name: str
    model: Estimate
    readers: Estimate
    difference: Estimate
    verdict: str


class Outsider(TypedDict):
    """A model or legacy source against each reader. `others` leaves out the designated reference."""

    name: str
    origin: str
    trained: bool
    pairs: list[Pair]
    others: Scores | None
    mean: Scores
    colleague: Colleague


class Level(Scores):
    """Agreement among the readers with the answers made coarser."""

    key: str
    title: str
    macro_f1: Estimate | None


class Nearest(TypedDict):
    name: str
    nearest: str
    f: Estimate


class Confusion(TypedDict):
    """Two codes given to one report. `times` counts pairs of readers."""

    level: str
    codes: list[str]
    labels: list[str]
    titles: list[str]
    times: int
    reports: int


class Analysis(TypedDict):
    task: str
    basis: str
    readers: list[str]
    reports: int
    items: int
    patients: int | None
    draws: int
    seed: int
    overall: Scores
    annotators: list[Average]
    pairs: list[Pair]
    outsiders: list[Outsider]
    coefficients: Coefficients
    levels: list[Level]
    nearest: list[Nearest]
    nearest_mean: Estimate | None
    confusions: list[Confusion]
    own: NotRequired[dict[str, Any]]
    """Whatever else the task has found."""
