from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.actions.history import log_access
from tests.browser.checks import assert_well_made
from tests.factories import PASSWORD


def test_a_form_outlives_the_session_and_the_erasure_is_logged(sign_in, lead, reader, reports):
    log_access(member=reader, action="listed", reports=reports)
    page = sign_in(lead, f"/s/breast/reports/{reports[0].pk}/erase/")
    assert_well_made(page)
    page.get_by_label("To confirm").fill(reports[0].label)
    Session.objects.all().delete()
    page.get_by_role("button", name="Erase for good").click()

    expect(page.get_by_role("heading", name="You have been signed out")).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_label("Login name").fill("lead")
    opened.value.get_by_label("Password").fill(PASSWORD)
    with opened.value.expect_navigation():
        opened.value.keyboard.press("Enter")
    page.get_by_role("button", name="Send it again").click()
    expect(page.get_by_text("has been erased")).to_be_visible()

    page.goto("/s/breast/access/")
    expect(page.get_by_role("row", name="lead Erased r1")).to_be_visible()
    assert_well_made(page)
