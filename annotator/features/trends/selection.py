"""What the trends page was asked to show, and its rows and charts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy

from annotator.charts import Axis, Chart, Point, Series, bar_chart, interval_chart, line_chart
from annotator.features.trends.queries import TrendView
from annotator.features.trends.shares import COLUMN, OVERALL
from annotator.models import ModelVersion, Study
from annotator.models.trends import Trends
from annotator.queries.staleness import Staleness, staleness
from annotator.tasks.codes.scheme.place import Place
from annotator.tasks.codes.scheme.queries import ANY_AREA, scheme_of
from classifier.codes.outline import common_pathologies
from classifier.codes.quantification import CORRECTED, COUNTED, PERIODS, periods_between
from classifier.codes.scheme import PATHOLOGY, Scheme

METHOD_NAMES = {
    CORRECTED: gettext_lazy("Corrected for model errors"),
    COUNTED: gettext_lazy("Plain count of suggestions"),
}
# As they stand within a sentence.
_PERIOD_NAMES = {
    "month": pgettext_lazy("by period", "month"),
    "quarter": pgettext_lazy("by period", "quarter"),
    "year": pgettext_lazy("by period", "year"),
}
MOST_LINES = 6
MOST_BARS = 20
# The first view is the finest in which a period has about this many reports.
ENOUGH_PER_PERIOD = 200
# A code with less than this much of a report, all told, is not listed.
NEGLIGIBLE = 0.25
# Over a longer span, periods with no reports are left out instead of shown as gaps.
MOST_PERIODS = 600
WIDTH = 1120


def _share_axis() -> Axis:
    return Axis(_("Share of reports"), low=0, percent=True)


def _grouping_name(by: str) -> str:
    return str(_PERIOD_NAMES[by]) if by in PERIODS else by.removeprefix(COLUMN)


def _grouping_label(by: str) -> str:
    if by == OVERALL:
        return _("Nothing (overall)")
    name = _grouping_name(by)
    return name.capitalize() if by in PERIODS else name


def _first_grouping(trends: Trends) -> str:
    periods = [by for by in PERIODS if len(trends.groups.get(by, ())) > 1]
    for by in periods:
        if trends.summary["reports"] / len(trends.groups[by]) >= ENOUGH_PER_PERIOD:
            return by
    return periods[-1] if periods else OVERALL


def _reports_label(count: int) -> str:
    return ngettext("{count:,} report", "{count:,} reports", count).format(count=count)


def _with_pooled_branch(scheme: Scheme) -> Scheme:
    titles = {"": _("All areas together"), **common_pathologies()} if scheme.is_acr else {}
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
        columns = sorted(by for by in stored if by.startswith(COLUMN))
        return [(by, _grouping_label(by)) for by in (*PERIODS, *columns, OVERALL) if by in stored]

    @property
    def grouping(self) -> str:
        return "" if self.view.by == OVERALL else _grouping_name(self.view.by)

    @property
    def model_name(self) -> str:
        return ModelVersion.translated_name(self.view.trends.summary["model"])

    @property
    def ungrouped(self) -> int:
        return self.view.everyone.reports - sum(group.reports for group in self.view.groups)

    @cached_property
    def own(self) -> list[str]:
        """The node itself, unless it is the root or was not in the tree when the shares were estimated."""
        node = self.place.node
        is_all_areas = node == ANY_AREA and self.place.axis == PATHOLOGY
        return [node] if self.view.members(node) and not is_all_areas else []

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
        overall, known = self.view.overall(node), self.view.known(node)
        expected = round(overall.share * self.view.everyone.reports)
        return {
            "label": self.place.scheme.label(self.place.axis, node),
            "title": self._title(node),
            "axis": self.place.axis,
            "node": node,
            "may_be_titled": not self._title(node) and not (self.place.scheme.is_acr and ANY_AREA in node),
            "href": self.place.href(node),
            "overall": overall,
            "known": known,
            "likely": max(expected - known, 0),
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
        return self._grouped_chart(self.place.name, [Series("", self._points(self.place.node))])

    @cached_property
    def children_chart(self) -> Chart | None:
        if not self.children:
            return None
        most = MOST_LINES if self.grouping else MOST_BARS
        title = self._children_title(most)
        label = partial(self.place.scheme.label, self.place.axis)
        names = {node: f"{label(node)} {self._title(node)}".strip() for node in self.children[:most]}
        if not self.grouping:
            points = [
                Point(name, *self.view.overall(node), href=self.place.href(node))
                for node, name in names.items()
            ]
            return bar_chart(title, [Series("", points)], y=_share_axis(), horizontal=True, width=WIDTH)
        series = [
            Series(name, self._points(node), href=self.place.href(node)) for node, name in names.items()
        ]
        return self._grouped_chart(title, series)

    def _children_title(self, most: int) -> str:
        if len(self.children) <= most:
            title = _("The codes below {code}") if self.place.node else _("The codes of the first level")
        elif self.place.node:
            title = _("The {most} commonest codes below {code}")
        else:
            title = _("The {most} commonest codes of the first level")
        return title.format(most=most, code=self.place.name)

    def _points(self, node: str) -> list[Point]:
        points = {
            str(group.name): Point(str(group.name), *share, label=_reports_label(group.reports))
            for group, share in zip(self.view.groups, self.view.by_group(node), strict=True)
        }
        names = list(points)
        if self.view.by in PERIODS:
            span = periods_between(names[0], names[-1], self.view.by)
            if len(span) <= MOST_PERIODS:
                names = span
        return [points.get(name) or Point(name, None) for name in names]

    def _grouped_chart(self, subject: str, series: list[Series]) -> Chart:
        title = _("{subject}, by {grouping}").format(subject=subject, grouping=self.grouping)
        if self.view.by in PERIODS:
            return line_chart(title, series, y=_share_axis(), width=WIDTH, height=340)
        if len(series) == 1:
            return interval_chart(title, series, y=_share_axis(), width=WIDTH)
        return bar_chart(
            title, series, y=_share_axis(), width=WIDTH, height=340, horizontal=len(self.view.groups) > 12
        )
