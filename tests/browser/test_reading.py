import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.jobs.run import run_now
from tests.browser.checks import assert_well_made
from tests.browser.steps import follow
from tests.factories import answer, make_report

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = (
    "FINDINGS: There is a {size} mm cyst in the left breast. It has a thin wall. The skin is normal. "
    "No enlarged axillary nodes.\n\nIMPRESSION:\n1. Simple right breast cyst.\n2. No axillary adenopathy."
    "\n\nADDENDUM: The cyst was drained."
)
CYST, WALL, SKIN, NODES, SIMPLE, NO_ADENOPATHY = (f"#s{index}" for index in range(6))


@pytest.fixture
def report(study, reader):
    report = make_report(study, TEXT.format(size=9))
    answer(reader, report, links=[(0, 4), (2, 4)])
    return report


@pytest.fixture
def page(sign_in, lead, report):
    return sign_in(lead, reverse("reports-read", args=["breast", report.pk]))


def lit(page):
    return page.locator(".said.lit").evaluate_all("all => all.map(each => '#' + each.id)")


def test_pointing_clicking_and_keys_light_both_ways(page):
    page.hover(SIMPLE)
    assert lit(page) == [CYST, SKIN]
    page.hover(CYST)
    assert lit(page) == [SIMPLE]
    page.hover("h1")
    assert lit(page) == []
    page.click(SIMPLE)
    page.hover("h1")
    assert lit(page) == [CYST, SKIN]
    assert_well_made(page)

    page.keyboard.press("ArrowLeft")
    expect(page.locator(CYST)).to_be_focused()
    assert lit(page) == [SIMPLE]
    page.keyboard.press("ArrowDown")
    expect(page.locator(WALL)).to_have_attribute("aria-pressed", "true")
    assert lit(page) == []
    page.keyboard.press("j")
    expect(page.get_by_role("status")).to_contain_text("The skin is normal.")
    page.keyboard.press("Escape")
    assert lit(page) == []
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_the_slider_is_remembered_and_shapes_the_regrouped_view(page):
    page.keyboard.press("g")
    expect(page.locator(".group")).to_have_text(
        [re.compile("breast cyst.*9 mm cyst.*The skin"), re.compile("adenopathy.*No linked finding")]
    )
    expect(page.locator("#regrouped")).to_contain_text("The cyst was drained.")
    with page.expect_response("**/highlights/"):
        page.get_by_label("Highlights").fill("4")
    expect(page.locator(".group").last.locator(".added")).to_contain_text(["No enlarged axillary nodes."])
    page.reload()
    expect(page.get_by_label("Highlights")).to_have_value("4")
    page.hover(NO_ADENOPATHY)
    assert NODES in lit(page)


def test_pasted_text_is_read_and_its_notes_point_at_their_sentences(page, study):
    page.goto(reverse("paste", args=["breast"]))
    page.get_by_role("textbox", name="Report").fill(TEXT.format(size=12))
    follow(page.get_by_role("button", name="Read"))
    page.get_by_role("button", name="Sides differ").click()
    expect(page.locator(".noted")).to_have_text([re.compile("left breast"), re.compile("right breast")])
    assert study.reports.count() == 1


def test_the_worklist_leads_to_the_sentences_and_takes_a_review(page, study, report):
    run_now(study=study, kind="completeness.check", title="Checking")
    page.goto(reverse("completeness", args=["breast"]))
    assert_well_made(page)
    page.get_by_role("button", name="Mark reviewed").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.get_by_role("link", name=report.label).first.click()
    expect(page.locator(".noted")).to_have_count(2)


def test_a_false_alarm_shows_in_its_kinds_share_and_can_be_undone(page, study):
    run_now(study=study, kind="completeness.check", title="Checking")
    page.goto(reverse("completeness", args=["breast"]))
    page.get_by_role("button", name="False alarm").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    expect(page.locator("#shares")).to_contain_text("100%")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#shares")).not_to_contain_text("100%")


def test_a_default_critical_term_is_struck_by_a_click(page, study):
    page.goto(reverse("completeness-terms", args=["breast"]))
    assert_well_made(page)
    page.get_by_role("checkbox", name=re.compile("^pneumothorax")).uncheck()
    follow(page.get_by_role("button", name="Save and check again"))
    lines = study.critical_terms.get().lines
    assert lines and not any(line.startswith("pneumothorax") for line in lines)
