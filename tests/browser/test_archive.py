from playwright.sync_api import expect

from annotator.models import Job
from tests.annotator.archives import add_archive, import_codes, train_on, work_off
from tests.browser.checks import assert_well_made


def test_miscoded_reports_are_settled_with_one_key_each(transactional_db, study, lead, sign_in):
    reports, _ = train_on(study, {0: "81.21", 6: "44.41"})
    copies = import_codes(study, ["The lungs are clear on both sides."] * 3, ["60.11", "60.11", "60.21"])
    page = sign_in(lead)

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto("/s/breast/miscoded/")
    press("r")
    press("k")
    expect(page.get_by_role("status")).to_contain_text("Kept")
    assert_well_made(page)
    press("u")
    press("c")
    press("c")
    assert [study.references.get(report=reports[place]).code for place in (0, 6)] == ["45.41", "60.32"]
    page.goto("/s/breast/miscoded/texts/")
    press("r")
    press("1")
    assert study.references.get(report=copies[2]).code == "60.11"


def test_a_lead_codes_an_archive_and_lets_the_sure_codes_stand(
    transactional_db, study, lead, reader, sign_in
):
    train_on(study)
    add_archive(study)
    page = sign_in(lead, "/s/breast/archive/")
    page.get_by_role("button", name="Code them with model 1").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    work_off(Job.objects.get(state="queued"))
    page.get_by_label("60% or more").check()
    assert_well_made(page)
    page.get_by_role("button", name="Let them stand").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    work_off(Job.objects.get(state="queued"))
    expect(page.locator(".stats")).to_contain_text("0 of 4")
