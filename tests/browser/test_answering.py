import pytest
from playwright.sync_api import expect

from tests.annotator.tasks.questions.answering import Window, set_form, span_of, suggest
from tests.browser.checks import assert_well_made
from tests.browser.steps import went_on

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_form_is_answered_and_adjudicated_by_keyboard(sign_in, study, lead, reader, colleague, reports):
    report, cyst = reports[0], "There is a 1 mm cyst in the left breast."
    set_form(study)
    suggest(study, report, {"Cyst": "yes"}, Cyst=cyst)
    Window(colleague, report).submit(**{"BI-RADS": "0"})
    page = sign_in(reader, "/s/breast/answer/")
    page.wait_for_selector("body[data-ready]")
    keys = page.keyboard
    expect(page.locator("#form .suggested")).to_have_text("1yes")

    # B is the density here, and does not go back.
    keys.type("4bb")
    expect(page.locator("#text .lit")).to_have_text(cyst)
    page.context.set_offline(True)
    keys.type(" pjj p1k")
    keys.press("Backspace")
    keys.type("j21j12,5\n\n")
    expect(page.locator("#caution")).to_contain_text("1 question is unanswered")
    expect(page.locator("#form .suggested")).to_have_count(0)
    page.context.set_offline(False)
    assert_well_made(page)
    keys.type("ru\n")
    expect(page.locator("#caution")).to_contain_text("1 question is unanswered")
    keys.type("r\n")
    went_on(page, reports[1])
    stored = reader.annotations.get(task="questions", report=report)
    assert (stored.state, stored.evidence) == (
        "submitted",
        {"Enlarged nodes": [span_of(report, "No enlarged axillary nodes.")]},
    )
    assert stored.answer == {
        "BI-RADS": "4B",
        "Density": "B: scattered",
        "Cyst": "yes",
        "Enlarged nodes": "absent",
        "Sides": ["left", "right"],
        "Size": 12.5,
    }

    page = sign_in(lead, f"/s/breast/adjudicate/questions/{report.pk}/")
    page.wait_for_selector("body[data-ready]")
    key = page.locator(".disputed .opinion", has_text="4B").locator("kbd").inner_text()
    page.keyboard.type(f"{key.lower()}\n")
    page.wait_for_url("**/adjudicate/?task=questions")
    assert report.references.get(task="questions").answer == stored.answer
