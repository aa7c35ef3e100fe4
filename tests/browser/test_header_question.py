import pytest
from playwright.sync_api import expect

from tests.annotator.features.importing.test_header_question import FILE, QUESTION
from tests.browser.checks import assert_well_made
from tests.browser.steps import follow

pytestmark = pytest.mark.django_db(transaction=True)


def test_one_click_makes_an_unknown_header_the_conclusion(sign_in, lead):
    page = sign_in(lead, "/s/breast/import/")
    with page.expect_navigation():
        file = {"name": "ris.jsonl", "mimeType": "text/plain", "buffer": FILE.encode()}
        page.set_input_files("[name=files]", file)
    expect(page.get_by_text(QUESTION)).to_be_visible()
    assert_well_made(page)
    follow(page.get_by_role("button", name="Yes, it opens the conclusion"))
    expect(page.get_by_text(QUESTION)).to_have_count(0)
    expect(page.locator(".example").first).to_contain_text("1 conclusion")
