import pytest
from playwright.sync_api import expect

from annotator.models import Suggestion
from annotator.tasks.codes.several.actions import set_several_codes
from classifier.code_lists import codes_of
from tests.browser.checks import assert_well_made
from tests.browser.steps import type_quickly, went_on
from tests.factories import answer

pytestmark = pytest.mark.django_db(transaction=True)

SUGGESTED = {
    "code": "00.31",
    "confidence": 0.6,
    "ranked": {
        "anatomy": [["00", 0.8], ["05", 0.1], ["60", 0.05]],
        "pathology": [["031", 0.7], ["0311", 0.2], ["632", 0.04]],
    },
}


@pytest.fixture
def page(sign_in, study, reader, reports):
    for report in reports:
        Suggestion.objects.create(version=study.versions.get(task="codes"), report=report, data=SUGGESTED)
    page = sign_in(reader, "/s/breast/code/")
    page.wait_for_selector("body[data-ready]")
    return page


def accepted(page, reader, reports, number, key="Enter"):
    page.keyboard.press(key)
    went_on(page, reports[number + 1])
    annotation = reader.annotations.get(task="codes", report=reports[number])
    assert annotation.state == "submitted"
    return annotation.code


def test_one_key_accepts_and_one_key_picks_another(page, reader, reports):
    assert_well_made(page)
    assert accepted(page, reader, reports, 0) == "00.31"
    page.keyboard.type("3")
    expect(page.locator("#digits")).to_have_text("60.32")
    page.keyboard.type("u2w")
    assert accepted(page, reader, reports, 1) == "05.311"
    expect(page.locator(".recent .code")).to_have_text(["05.311", "00.31"])
    assert accepted(page, reader, reports, 2, "x") == ""


def test_search_and_tree_reach_any_code(page, reader, reports):
    page.keyboard.press("h")
    page.locator("#tree .tree").first.locator(".twig").first.click()
    page.locator('#tree [data-node="05"]').click()
    assert accepted(page, reader, reports, 0) == "05.31"
    page.keyboard.type("/8.9\n")
    expect(page.locator("#illegal")).to_contain_text("at least two digits")
    page.keyboard.press("Escape")
    page.keyboard.type("/471.3310\n")
    expect(page.locator("#digits")).to_have_text("471.3310")
    assert accepted(page, reader, reports, 1) == "471.3310"
    page.keyboard.type("/knee\n")
    expect(page.locator("#digits")).to_have_text("45.__")
    page.keyboard.type("fracture\n")
    expect(page.locator("#digits")).to_have_text("45.41")
    assert accepted(page, reader, reports, 2) == "45.41"


def test_an_adjudicator_picks_a_readers_code(sign_in, lead, reader, colleague, reports):
    answer(reader, reports[0], code="05.311")
    answer(colleague, reports[0], code="00.32")
    page = sign_in(lead, "/s/breast/adjudicate/?task=codes")
    page.locator("table").get_by_role("link", name="Adjudicate").click()
    page.wait_for_selector("body[data-ready]")
    page.locator('[data-whole="00.32"]').first.click()
    page.keyboard.press("Enter")
    page.wait_for_url("**/adjudicate/?task=codes")
    reference = reports[0].references.get()
    assert (reference.source, reference.code) == ("adjudicated", "00.32")


def test_a_code_typed_straight_in_is_not_taken_for_picks(page, reader, reports):
    type_quickly(page, "33.21\n")
    expect(page.locator("#digits")).to_have_text("33.21")
    assert accepted(page, reader, reports, 0) == "33.21"


def test_undo_brings_back_cannot_be_coded(page, reader, reports):
    accepted(page, reader, reports, 0, "x")
    page.goto(f"/s/breast/code/{reports[0].pk}/")
    page.wait_for_selector("body[data-ready]")
    page.keyboard.type("2u")
    expect(page.locator("#digits")).to_have_text("Cannot be coded")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert reader.annotations.get(task="codes", report=reports[0]).standing == {
        "state": "submitted",
        "code": "",
    }


def test_several_codes_are_added_moved_and_removed_by_keyboard(sign_in, study, reader, reports):
    set_several_codes(study=study, several=True)
    for report in reports:
        Suggestion.objects.create(version=study.versions.get(task="codes"), report=report, data=SUGGESTED)
    page = sign_in(reader, "/s/breast/code/")
    page.wait_for_selector("body[data-ready]")
    listed = page.locator("#code-list .code")
    page.keyboard.type("+3+/45.41\n")
    expect(listed).to_have_text(["00.31", "60.32", "45.41"])
    assert_well_made(page)
    page.keyboard.press("Shift+ArrowLeft")
    expect(listed).to_have_text(["00.31", "45.41", "60.32"])
    page.keyboard.type("*")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("-u-+")
    assert codes_of(accepted(page, reader, reports, 0)) == ["45.41", "60.32"]
    page.keyboard.type("3")
    assert accepted(page, reader, reports, 1) == "60.32"
