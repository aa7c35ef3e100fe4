from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.checks import assert_well_made


def test_a_token_is_made_used_and_revoked(sign_in, client, reader):
    page = sign_in(reader, reverse("tokens"))
    page.get_by_label("What is it for?").fill("Reporting system")
    page.get_by_role("button", name="Make the token").click()
    header = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert_well_made(page)
    assert client.get(reverse("api-studies"), headers=header).status_code == 200
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert client.get(reverse("api-studies"), headers=header).status_code == 401


def test_the_reference_page_calls_the_api_under_the_content_security_policy(sign_in, study, reader):
    page = sign_in(reader, reverse("api-docs"))
    operation = page.locator("#operations-suggestions-suggest_create")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_placeholder("study").fill(study.slug)
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("probabilities")
