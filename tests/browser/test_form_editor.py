from playwright.sync_api import expect

from tests.browser.checks import assert_well_made


def test_a_lead_writes_a_question_and_moves_it_by_keyboard(sign_in, lead):
    page = sign_in(lead, "/s/breast/form/")
    page.get_by_role("button", name="Add", exact=True).nth(1).click()
    page.get_by_role("link", name="Add a question").click()
    page.get_by_label("Name", exact=True).fill("Enlarged heart")
    expect(page.locator("#understood")).to_contain_text("cardiomegaly")
    expect(page.get_by_label("Options", exact=True)).to_be_hidden()
    page.get_by_label("A grade").check()
    page.get_by_label("Options", exact=True).fill("none\nmild\nsevere")
    assert_well_made(page)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Move Enlarged heart up").focus()
    for place in (1, 0):
        page.keyboard.press("Enter")
        expect(page.locator("tbody th").nth(place)).to_contain_text("Enlarged heart")
    assert_well_made(page)
