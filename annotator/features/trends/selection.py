"""What the trends page was asked to show, and the figures and tables for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from annotator.charts import Axis, Chart, Point, Series, bar_chart, interval_chart, line_chart
from annotator.features.trends.queries import ANY_AREA, TrendView
from annotator.features.trends.shares import COLUMN, OVERALL
from annotator.models import Study
from annotator.models.trends import Trends
from annotator.queries.staleness import Staleness, staleness
from annotator.tasks.codes.scheme.place import Place
from annotator.tasks.codes.scheme.queries import scheme_of
from classifier.codes.outline import common_pathologies
from classifier.codes.quantification import CORRECTED, COUNTED, PERIODS, periods_between
from classifier.codes.scheme import PATHOLOGY, Scheme

METHOD_NAMES = {CORRECTED: "Corrected for model errors", COUNTED: "Plain count of suggestions"}
MOST_LINES = 6
MOST_BARS = 20
# The first view is the finest in which a period has about this many reports.
ENOUGH_PER_PERIOD = 200
# A code with less than this much of a report, all told, is not listed.
NEGLIGIBLE = 0.25
# Over a longer span, periods with no reports are left out instead of shown as gaps.
MOST_PERIODS = 600
WIDTH = 1120
SHARE = Axis("Share of reports", low=0, percent=True)
HEADER = [
    "axis",
    "code",
    "title",
    "period",
    "share",
    "low",
    "high",
    "reports",
    "known",
    "estimated",
    "uncodable",
]


def grouping_name(by: str) -> str:
    if by == OVERALL:
        return "Nothing (overall)"
    return by.capitalize() if by in PERIODS else by.removeprefix(COLUMN)


def _first_grouping(trends: Trends) -> str:
    periods = [by for by in PERIODS if len(trends.groups.get(by, ())) > 1]
    full = [by for by in periods if trends.summary["reports"] / len(trends.groups[by]) >= ENOUGH_PER_PERIOD]
    return full[0] if full else periods[-1] if periods else OVERALL


def _with_pooled_branch(scheme: Scheme) -> Scheme:
    titles = {"": "All areas together", **common_pathologies()} if scheme.is_acr else {}
    return scheme.with_titles({(PATHOLOGY, ANY_AREA + digits): title for digits, title in titles.items()})


@dataclass(frozen=True)
class Selection:
    place: Place
    view: TrendView
    stale: Staleness

    @classmethod
    def asked(cls, request: HttpRequest, study: Study, trends: Trends) -> "Selection":
        by, method = request.GET.get("by", ""), request.GET.get("method", "")
        by = by if by in trends.groups else _first_grouping(trends)
        method = method if method in METHOD_NAMES else CORRECTED
        chance = request.GET.get("chance") != "off"
        place = Place.asked(
            request,
            _with_pooled_branch(scheme_of(study)),
            {"by": by, "method": method, "chance": "" if chance else "off"},
        )
        view = TrendView(trends, place.axis, by, method, chance)
        return cls(place, view, staleness(study, trends.basis, trends.created_at))

    @property
    def groupings(self) -> list[tuple[str, str]]:
        stored = self.view.trends.groups
        order = [
            by
            for by in (*PERIODS, *sorted(by for by in stored if by.startswith(COLUMN)), OVERALL)
            if by in stored
        ]
        return [(by, grouping_name(by)) for by in order]

    @property
    def grouping(self) -> str:
        return "" if self.view.by == OVERALL else self.view.by.removeprefix(COLUMN)

    @property
    def ungrouped(self) -> int:
        return self.view.everyone.reports - sum(group.reports for group in self.view.groups)

    @cached_property
    def own(self) -> list[str]:
        """The node itself, unless it is the root or was not in the tree when the shares were estimated."""
        node = self.place.node
        return [node] if self.view.members(node) and (node, self.place.axis) != (ANY_AREA, PATHOLOGY) else []

    @cached_property
    def children(self) -> list[str]:
        """The most frequent first. Below the last level that all areas share come the areas themselves."""
        place = self.place
        if self.view.is_pooled(place.node):
            nodes = place.scheme.children(place.axis, place.node) or self.view.members(place.node)
        else:
            nodes = place.children_among(list(self.view.places))
        return sorted(self.occurring(nodes), key=lambda node: -self.view.overall(node).share)

    @property
    def pooled_href(self) -> str:
        """The same pathology in all areas together, where it means the same in all."""
        place, pooled = self.place, ANY_AREA + self.place.node[1:]
        offered = place.axis == PATHOLOGY and pooled != place.node and place.scheme.has(place.axis, pooled)
        return place.href(pooled) if offered else ""

    def _title(self, node: str) -> str:
        by_area = self.view.is_pooled(self.place.node) and not self.view.is_pooled(node)
        return self.place.scheme.title(self.place.axis, node[:1] if by_area else node)

    def occurring(self, nodes: Iterable[str]) -> list[str]:
        return [
            node for node in nodes if self.view.overall(node).share * self.view.everyone.reports >= NEGLIGIBLE
        ]

    def row(self, node: str) -> dict[str, Any]:
        overall, (scheme, axis) = self.view.overall(node), (self.place.scheme, self.place.axis)
        return {
            "label": scheme.label(axis, node),
            "title": self._title(node),
            "href": self.place.href(node),
            "overall": overall,
            "known": self.view.known(node),
            "likely": max(round(overall.share * self.view.everyone.reports) - self.view.known(node), 0),
        }

    @property
    def own_row(self) -> dict[str, Any] | None:
        return self.row(self.place.node) if self.own else None

    @property
    def child_rows(self) -> list[dict[str, Any]]:
        return [self.row(node) for node in self.children]

    @property
    def group_rows(self) -> list[tuple[Any, ...]]:
        shares = self.view.by_group(self.place.node) if self.own else [None] * len(self.view.groups)
        return list(zip(self.view.groups, shares, strict=True))

    @cached_property
    def own_chart(self) -> Chart | None:
        if not self.own or not self.grouping:
            return None
        return self._grouped_chart(
            f"{self.place.name}, by {self.grouping}", [Series("", self._points(self.place.node))]
        )

    @cached_property
    def children_chart(self) -> Chart | None:
        if not self.children:
            return None
        most = MOST_LINES if self.grouping else MOST_BARS
        which = "The codes" if len(self.children) <= most else f"The {most} commonest codes"
        title = f"{which} below {self.place.name}" if self.place.node else f"{which} of the first level"
        label = partial(self.place.scheme.label, self.place.axis)
        names = {node: f"{label(node)} {self._title(node)}".strip() for node in self.children[:most]}
        if not self.grouping:
            points = [
                Point(name, *self.view.overall(node), href=self.place.href(node))
                for node, name in names.items()
            ]
            return bar_chart(title, [Series("", points)], y=SHARE, horizontal=True, width=WIDTH)
        series = [
            Series(name, self._points(node), href=self.place.href(node)) for node, name in names.items()
        ]
        return self._grouped_chart(f"{title}, by {self.grouping}", series)

    def _points(self, node: str) -> list[Point]:
        points = {
            str(group.name): Point(str(group.name), *share, label=f"{group.reports:,} reports")
            for group, share in zip(self.view.groups, self.view.by_group(node), strict=True)
        }
        names = list(points)
        if (
            self.view.by in PERIODS
            and len(span := periods_between(names[0], names[-1], self.view.by)) <= MOST_PERIODS
        ):
            names = span
        return [points.get(name) or Point(name, None) for name in names]

    def _grouped_chart(self, title: str, series: list[Series]) -> Chart:
        if self.view.by in PERIODS:
            return line_chart(title, series, y=SHARE, width=WIDTH, height=340)
        if len(series) == 1:
            return interval_chart(title, series, y=SHARE, width=WIDTH)
        return bar_chart(
            title, series, y=SHARE, width=WIDTH, height=340, horizontal=len(self.view.groups) > 12
        )

    def table(self, nodes: Iterable[str]) -> Iterator[list[Any]]:
        """A header, then a row for each node and group."""
        scheme, axis = self.place.scheme, self.place.axis
        yield [name if name != "period" or self.view.by in PERIODS else "group" for name in HEADER]
        for node in nodes:
            named = [axis, node, scheme.title(axis, node)]
            for group, share in zip(self.view.groups, self.view.by_group(node), strict=True):
                yield [*named, group.name or "all", *share, group.reports, *group[1:]]

    def overall_table(self, nodes: Iterable[str]) -> Iterator[list[Any]]:
        """The page's table of codes, whatever the grouping."""
        yield ["axis", "code", "title", "share", "low", "high", "have_this_code", "likely_more"]
        for node in nodes:
            row = self.row(node)
            yield [self.place.axis, node, row["title"], *row["overall"], row["known"], row["likely"]]

    def about(self) -> list[list[Any]]:
        """What a reader of the downloaded table needs to know of it."""
        summary = self.view.trends.summary
        covered = "the model's uncertainty" + (" and chance" if self.view.chance else "")
        return [
            ["item", "value"],
            *self.stale.rows,
            ["estimated on", timezone.localdate(self.view.trends.created_at).isoformat()],
            ["method", METHOD_NAMES[self.view.method]],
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
            ["with no date or value, in no group", self.ungrouped],
        ]
