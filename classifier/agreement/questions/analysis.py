"""The whole analysis of a form: each question, the findings pooled, and the mean over questions."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from classifier.agreement.bootstrap import DRAWS
from classifier.agreement.panel import Panel
from classifier.agreement.questions.blocks import Comparisons, Helpers
from classifier.agreement.questions.choices import Findings
from classifier.agreement.questions.counting import by_question, pooled, scale_of
from classifier.agreement.questions.numbers import Numbers
from classifier.agreement.questions.plots import plots_of
from classifier.agreement.questions.results import FormAnalysis, QuestionBlock, Uncertain
from classifier.agreement.questions.scale import REFERENCE, Scale
from classifier.agreement.questions.sweep import Sweep
from classifier.agreement.questions.whole import whole_form
from classifier.agreement.results import Analysis, Annotator
from classifier.questions.form import Answers, Question


class Makers(NamedTuple):
    """How a question's reference came about: those who had a part in it, and the one who decided it, if one did."""

    source: str
    helped: frozenset[str] = frozenset()
    alone: str = ""


class Reference(NamedTuple):
    """Both by question."""

    answers: Answers
    makers: Mapping[str, Makers] = {}


NO_REFERENCE = Reference({})


class AnsweredReport(NamedTuple):
    """`answers` holds the form of each annotator who submitted."""

    answers: Mapping[str, Answers]
    patient: Hashable | None = None
    reference: Reference = NO_REFERENCE


def question_agreement(
    questions: Sequence[Question],
    reports: Sequence[AnsweredReport],
    annotators: Sequence[Annotator],
    *,
    uncertain: Uncertain = "apart",
    count_helped: bool = True,
    only: str = "",
    draws: int = DRAWS,
    seed: int = 0,
    detail: bool = True,
    overview: bool = False,
    differences_of: str | None = None,
) -> Analysis:
    """The analysis' `own` is a `FormAnalysis`. Without `detail`, only the figures among the readers are made.

    Without `count_helped`, nobody is scored against a reference that they had a part in. `only` names the one
    question to analyse, whose figures are then the same as in the whole form's analysis.

    Two leave out rows, and change no other. In an `overview` the single questions have no pairs, differences or
    plots. With `differences_of`, only that annotator's accuracy is set against the others'.
    """
    panel = Panel(
        annotators,
        [report.answers for report in reports],
        [report.patient for report in reports],
        np.ones(len(reports)),
        draws,
        seed,
        referenced=np.array([bool(report.reference.answers) for report in reports], dtype=bool),
    )
    questions = [question for question in questions if only in ("", question.name)]
    forms = [[report.answers.get(name, {}) for report in reports] for name in panel.names]
    forms.append([report.reference.answers for report in reports])
    values = [by_question(questions, theirs) for theirs in forms]
    makers = [[report.reference.makers.get(question.name) for report in reports] for question in questions]
    helpers = _helpers(panel, makers)

    def compared(scale: Scale, places: Sequence[int]) -> Comparisons:
        return Comparisons(panel, scale, helpers.of(places), count_helped)

    scales = [
        scale_of(question, [theirs[place] for theirs in values], uncertain, panel.bootstrap)
        for place, question in enumerate(questions)
    ]
    each = [compared(scale, [place]) for place, scale in enumerate(scales)]
    findings = {place: scale for place, scale in enumerate(scales) if isinstance(scale, Findings)}
    together = pooled(list(findings.values())) if findings else None
    of_findings = compared(together, list(findings)) if together else None
    sweep, described = Sweep(panel, each, of_findings), []
    if detail:
        names = panel.names
        differences = [(a, b) for a, b in panel.pairs if differences_of in (None, names[a], names[b])]
        sweep.everything(differences, of_questions=not overview)
        described = [
            _described(question, comparisons, theirs, with_plots=not overview)
            for question, comparisons, theirs in zip(questions, each, makers, strict=True)
        ]
    else:
        sweep.among_readers()
    own = FormAnalysis(
        uncertain=uncertain,
        count_helped=count_helped,
        questions=described,
        findings=of_findings.block() if of_findings else None,
        mean=sweep.mean(helpers),
    )
    return whole_form(panel, own, scales, together)


def _helpers(panel: Panel, makers: Sequence[Sequence[Makers | None]]) -> Helpers:
    numbers: dict[Makers | None, int] = {None: 0}
    made = np.array([[numbers.setdefault(one, len(numbers)) for one in row] for row in makers], dtype=int)
    made = made.reshape(len(makers), len(panel.read_twice))
    helped = np.zeros((len(panel.names), len(numbers)), dtype=bool)
    alone = np.zeros_like(helped)
    for one, number in numbers.items():
        if one:
            helped[:, number] = [name in one.helped for name in panel.names]
            alone[:, number] = [name == one.alone for name in panel.names]
    return Helpers(helped[:, made], alone[:, made])


def _described(
    question: Question, comparisons: Comparisons, makers: Sequence[Makers | None], *, with_plots: bool
) -> QuestionBlock:
    panel, scale = comparisons.panel, comparisons.scale
    answered, settled = scale.present[:REFERENCE, 0], scale.present[REFERENCE, 0]
    scored = comparisons.scored.any(axis=(0, 1)).tolist()
    return QuestionBlock(
        **comparisons.block(),
        name=question.name,
        kind=question.kind,  # type: ignore[typeddict-item]
        unit=question.unit,
        retired=question.retired,
        unanswered=int((panel.present & ~answered)[panel.readers].sum()),
        unsettled=int((answered.any(axis=0) & ~settled).sum()),
        sources=dict(Counter(one.source for one, used in zip(makers, scored, strict=True) if one and used)),
        plots=plots_of(comparisons, scale.values) if with_plots and isinstance(scale, Numbers) else [],
    )
