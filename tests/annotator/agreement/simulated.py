"""Studies of simulated readers and a trained model, stored in bulk, for the tests and the benchmark."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.actions.references import refresh_references
from annotator.actions.studies import create_study
from annotator.models import Annotation, Member, ModelVersion, Report, Study, Suggestion
from annotator.tasks.base import TASKS
from annotator.tasks.codes.several.queries import SETTING
from annotator.tasks.questions.form.actions import store_form
from classifier.agreement import CodedReport, code_agreement, link_agreement
from classifier.agreement.code_sets import code_set_agreement
from classifier.agreement.questions import question_agreement
from classifier.code_lists import answer_of
from classifier.codes.scheme import Scheme
from classifier.questions import Form, Question
from tests.classifier.agreement import simulation

KINDS = ("links", "codes", "several", "questions")
SENTENCE = "There is a small oval mass in the upper outer quadrant of the left breast."
OTHERS = (Question("Grade", "ordinal", tuple("12345")), Question("Size", "number", unit="mm"))
FORM = Form((*(Question(f"Finding {number}", "yes_no") for number in range(1, 17)), *OTHERS))


class Simulated(NamedTuple):
    """`statistics` analyses the same answers as they lie in memory."""

    study: Study
    task: str
    statistics: Callable


def simulated_study(kind, readers, reports, *, each=None, blank=0.0, assisted=False, form=FORM, slug=None):
    """With `each`, only so many of the readers answer a report. `blank` is the share of questions left out."""
    random, annotators = np.random.default_rng(0), simulation.panel(readers)
    names = [one.name for one in annotators]
    study = create_study(slug=slug or kind, name=kind.capitalize())
    if kind == "links":
        answered = simulation.linked_reports(reports, annotators, random)
        statistics = partial(link_agreement, answered, annotators)
    elif kind == "codes":
        answered = simulation.coded_reports(reports, annotators, random)
        statistics = partial(code_agreement, answered, annotators, Scheme.acr())
    elif kind == "several":
        study.settings[SETTING] = True
        study.save()
        answered = _several_codes(reports, annotators, random)
        statistics = partial(code_set_agreement, answered, annotators, Scheme.acr())
    else:
        store_form(study=study, form=form)
        answered = simulation.answered_reports(reports, form, names, random, blank)
        statistics = partial(question_agreement, form.questions, answered, annotators)
    for report in answered if each else ():
        for name in random.choice(names[:-1], size=readers - each, replace=False):
            del report.answers[name]
    task = "codes" if kind == "several" else kind
    _store(study, TASKS[task], names[:-1], answered, assisted)
    return Simulated(study, task, statistics)


def _several_codes(count, annotators, random):
    main = simulation.coded_reports(count, annotators, random)
    further = simulation.coded_reports(count, annotators, random, missing=0.5)
    return [
        CodedReport(
            {name: answer_of([code, more.answers.get(name, code)]) for name, code in one.answers.items()}
        )
        for one, more in zip(main, further, strict=True)
    ]


def _report(study, number, is_conclusion):
    step = len(SENTENCE) + 1
    sentences = [
        (i * step, (i + 1) * step - 1, "conclusion" if conclusion else "findings")
        for i, conclusion in enumerate(is_conclusion)
    ]
    text, metadata = " ".join([SENTENCE] * len(sentences)), {"modality": ("US", "MR", "MG")[number % 3]}
    report = Report(study=study, identifier=str(number), label=str(number), text=text, metadata=metadata)
    report.set_split(sentences, [])
    return report


def _store(study, task, names, answered, assisted):
    usual = [False] * 11 + [True] * 7
    reports = Report.objects.bulk_create(
        _report(study, number, getattr(one, "is_conclusion", usual)) for number, one in enumerate(answered)
    )
    rows = list(zip(reports, (one.answers for one in answered), strict=True))
    members = Member.objects.bulk_create(Member(study=study, name=name) for name in names)
    fields = {"study": study, "task": task.name, "state": "submitted", "seconds": 30, "assisted": assisted}
    Annotation.objects.bulk_create(
        (
            Annotation(
                report=report,
                annotator=member,
                suggested={task.key: answers["model"]} if assisted else None,
                **{task.column: answers[member.name]},
                **fields,
            )
            for report, answers in rows
            for member in members
            if member.name in answers
        ),
        batch_size=2000,
    )
    study.versions.filter(task=task.name).update(in_use=False)
    version = ModelVersion.objects.create(
        study=study, task=task.name, number=1, source="trained", in_use=True
    )
    Suggestion.objects.bulk_create(
        Suggestion(
            version=version,
            report=report,
            code=answers["model"] if task.column == "code" else "",
            data={task.key: answers["model"]},
        )
        for report, answers in rows
    )
    if task.name == "questions":
        refresh_references(study=study, task=task.name, report_ids=[report.pk for report in reports])
