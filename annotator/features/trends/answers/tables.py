"""The tables of answers that the trends page offers for download."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.utils import timezone

from annotator.features.trends.answers import census
from annotator.features.trends.answers.selection import AnswerSelection
from annotator.features.trends.grouping import METHOD_NAMES
from classifier.codes.quantification import PERIODS


def answers_table(shown: AnswerSelection, by: str, *, every_question: bool) -> Iterator[list[Any]]:
    """A header, then a row for each answer and group."""
    figures = ["share", "mean", "unit", "low", "high"]
    counts = ["reports", "known", "estimated", "unanswered"]
    yield ["question", "answer", "period" if by in PERIODS else "group", *figures, *counts, "rests_on"]
    places = range(len(shown.options.trends.nodes)) if every_question else [shown.place]
    for each in (replace(shown, place=place) for place in places):
        question, rows = each.question, each.rows(by)
        for at, answer in enumerate(each.answers):
            for group, shares in rows:
                value, low, high = shares[at]
                yield [
                    question["name"],
                    "" if each.is_number else answer,
                    group.name or "all",
                    *((None, value) if each.is_number else (value, None)),
                    *(question["unit"], low, high),
                    *(group.reports, group.known, group.estimated, group.uncodable),
                    question["rests_on"],
                ]


def about_answers(shown: AnswerSelection) -> list[list[Any]]:
    """What a reader of the downloaded table needs to know of it."""
    options, summary = shown.options, shown.options.trends.summary
    covered = "the model's uncertainty" + (" and chance" if options.chance else "")
    unknown = "The model's errors are not corrected for, and the interval leaves them out"
    return [
        ["item", "value"],
        *shown.stale.rows,
        ["estimated on", timezone.localdate(options.trends.created_at).isoformat()],
        ["method", str(METHOD_NAMES[options.method])],
        ["model", summary["model"] or "none"],
        ["share, mean", "The part of `reports` with this answer, or their mean number"],
        ["low, high", f"A 95% interval for {covered}"],
        ["known, estimated", "Reports whose answer is a reference's, and the model's"],
        ["unanswered", "Reports with neither, which are outside `reports`"],
        [f"rests_on: {census.REFERENCES}", "Nothing is estimated"],
        [f"rests_on: {census.CORRECTED_MODEL}", "A trained model whose errors are known"],
        [f"rests_on: {census.UNCORRECTED_MODEL}", f"A model that was tested on too few answers. {unknown}"],
        [f"rests_on: {census.STARTER}", f"The question's name and terms, with no training. {unknown}"],
        ["reports with a model-labelled reference", summary["model_labelled"]],
        ["in an open blind sample, left out", summary["withheld"]],
    ]
