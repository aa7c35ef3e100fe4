import html
import re

import pytest
from django.db.models import Count, Max, Min
from django.template.loader import render_to_string
from django.test import RequestFactory

from annotator.models import Dispute, Event
from annotator.views.base import page_of
from annotator.views.paging import page_by_key
from tests.factories import make_report

SCORES = [1 / 3, 1.0, 1 / 3, 0.1, 1 / 3, 1.0, 0.1]


@pytest.fixture
def disputes(study):
    for score in SCORES:
        report = make_report(study)
        Dispute.objects.create(study=study, report=report, task="codes", score=score, answers=2)
        Event.objects.create(study=study, report=report, kind="tested")
    return study.disputes.order_by("-score")


def turn(rows, query="", pager=page_by_key):
    """A page of two rows, and its links."""
    request = RequestFactory().get(f"/{query}")
    page = pager(request, rows, 2)
    markup = render_to_string("parts/pages.html", {"page": page}, request)
    return page, {rel: html.unescape(href) for rel, href in re.findall(r'rel="(\w+)"\s+href="(.*?)"', markup)}


def names(page):
    return [row.report.identifier for row in page.rows]


def test_rows_that_leave_make_next_skip_nothing(disputes):
    seen, links = [], {"next": ""}
    while "next" in links:
        page, links = turn(disputes, links["next"])
        seen += names(page)
        page.rows[-1].delete()
    assert seen == ["r2", "r6", "r1", "r3", "r5", "r4", "r7"]


def test_previous_goes_back_and_a_page_number_alone_still_works(disputes):
    third, links = turn(disputes, "?page=3")
    second, links = turn(disputes, links["prev"])
    first, links = turn(disputes, links["prev"])
    assert [(page.number, names(page)) for page in (third, second, first)] == [
        (3, ["r5", "r4"]),
        (2, ["r1", "r3"]),
        (1, ["r2", "r6"]),
    ]
    assert "prev" not in links


@pytest.mark.parametrize("query", ["?page=9", "?after=nonsense", "?before=:"])
def test_an_address_that_leads_nowhere_gives_the_first_page(disputes, query):
    page, _ = turn(disputes, query)
    assert (page.number, names(page)) == (1, ["r2", "r6"])


def test_values_groups_and_times_can_be_paged(study, disputes):
    grouped = disputes.values("score").annotate(reports=Count("pk"), first=Min("report_id"))
    lists = [
        (disputes.values("report__label"), "report__label"),
        (grouped.order_by("-reports", "first"), "score"),
        (study.reports.annotate(last=Max("events__pk")).order_by("last").values("label"), "label"),
        (study.events.order_by("-at").values("pk"), "pk"),
    ]
    for rows, column in lists:
        seen, links = [], {"next": ""}
        while "next" in links:
            page, links = turn(rows, links["next"])
            seen += [row[column] for row in page.rows]
        assert sorted(seen) == sorted(row[column] for row in rows)


def test_a_list_that_is_paged_by_number_keeps_its_plain_links(disputes):
    assert turn(disputes, "?page=2", page_of)[1] == {"prev": "?page=1", "next": "?page=3"}
