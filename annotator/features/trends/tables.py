"""The tables that the trends page offers for download."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.utils import timezone

from annotator.features.trends.grouping import METHOD_NAMES
from annotator.features.trends.selection import Selection
from classifier.codes.quantification import PERIODS


def shares_table(shown: Selection, nodes: Iterable[str]) -> Iterator[list[Any]]:
    """A header, then a row for each node and group."""
    view, scheme, axis = shown.view, shown.place.scheme, shown.place.axis
    grouping = "period" if view.by in PERIODS else "group"
    yield [
        "axis",
        "code",
        "title",
        grouping,
        "share",
        "low",
        "high",
        "reports",
        "known",
        "estimated",
        "uncodable",
    ]
    for node in nodes:
        title = scheme.title(axis, node)
        for group, share in zip(view.groups, view.by_group(node), strict=True):
            counts = [group.reports, group.known, group.estimated, group.uncodable]
            yield [axis, node, title, group.name or "all", *share, *counts]


def overall_table(shown: Selection, nodes: Iterable[str]) -> Iterator[list[Any]]:
    """The page's table of codes, whatever the grouping."""
    yield ["axis", "code", "title", "share", "low", "high", "have_this_code", "likely_more"]
    for node in nodes:
        row = shown.row(node)
        yield [shown.place.axis, node, row["title"], *row["overall"], row["known"], row["likely"]]


def about_table(shown: Selection) -> list[list[Any]]:
    """What a reader of the downloaded table needs to know of it."""
    summary = shown.view.trends.summary
    covered = "the model's uncertainty" + (" and chance" if shown.view.chance else "")
    return [
        ["item", "value"],
        *shown.stale.rows,
        ["estimated on", timezone.localdate(shown.view.trends.created_at).isoformat()],
        ["method", str(METHOD_NAMES[shown.view.method])],
        ["model", summary["model"] or "none"],
        ["share", "The part of `reports` with this code or one below it"],
        ["low, high", f"A 95% interval for {covered}"],
        ["known, estimated, uncodable", "A group's reports of any code"],
        ["have_this_code", "Reports with this code, or one below it, as their reference"],
        ["likely_more", "How many of the estimated reports are likely to have it too"],
        ["reports (the denominator)", summary["reports"]],
        ["known: with a reference code", summary["known"]],
        ["of those, model-labelled", summary["model_labelled"]],
        ["estimated by the model", summary["estimated"]],
        ["uncodable, left out", summary["uncodable"]],
        ["uncoded with no model, left out", summary["uncounted"]],
        ["in an open blind sample, left out", summary["withheld"]],
        ["with no date or value, in no group", shown.ungrouped],
    ]
