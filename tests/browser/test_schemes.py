import pytest
from playwright.sync_api import expect

from annotator.tasks.codes.scheme.actions import replace_scheme, set_title
from annotator.tasks.codes.scheme.queries import scheme_of
from classifier.codes.scheme import Scheme
from tests.browser.checks import assert_well_made
from tests.browser.steps import follow, went_on
from tests.factories import make_member
from tests.formats.schemes.test_copies import SHEETS, printed, workbook

pytestmark = pytest.mark.django_db(transaction=True)


def title(study, axis, node):
    study.refresh_from_db()
    return scheme_of(study).title(axis, node)


def test_a_lead_previews_pasted_text_and_then_a_file_and_uses_that(sign_in, study, lead):
    page = sign_in(lead, "/s/breast/scheme/")
    follow(page.get_by_text("Import your own…"))
    page.get_by_text("Show what is read").click()
    expect(page.get_by_role("alert").filter(has_text="Choose a file")).to_be_visible()
    page.fill("#scheme-text", printed())
    page.get_by_text("Show what is read").click()
    expect(page.locator("#unread")).to_contain_text("Ask the office")
    assert_well_made(page)
    file = {"name": "index.xlsx", "mimeType": "application/zip", "buffer": workbook(**SHEETS["all numbers"])}
    page.set_input_files("#scheme-file", file)
    expect(page.locator("#preview")).to_contain_text("zeros were put back")
    assert title(study, "anatomy", "00") != "Whole gland"
    with page.expect_navigation():
        page.get_by_text("Use this scheme").dblclick()
    assert title(study, "anatomy", "00") == "Whole gland"
    assert study.events.filter(kind="scheme.replaced").count() == 1


def coding_page(sign_in, lead, reports):
    page = sign_in(lead, f"/s/breast/code/{reports[0].pk}/")
    page.wait_for_selector("body[data-ready]")
    return page


def choose(page, typed, code):
    page.keyboard.type(typed)
    page.keyboard.press("Enter")
    expect(page.locator("#digits")).to_have_text(code)


def test_a_lead_titles_the_chosen_code_and_accepts_it_by_keys_alone(sign_in, study, lead, reports):
    page = coding_page(sign_in, lead, reports)
    choose(page, "/05.98765", "05.98765")
    page.keyboard.press("l")
    page.keyboard.type("Our 3 lumps")
    set_title(
        study=study, axis="pathology", node="098765", title="Theirs", actor=make_member(study, "b", "lead")
    )
    page.keyboard.press("Enter")
    expect(page.locator("#titling-refusal")).to_contain_text("Theirs")
    page.keyboard.press("Enter")
    expect(page.locator("#chosen-pathology")).to_contain_text("Our 3 lumps")
    expect(page.locator("#give-title")).to_be_hidden()
    assert title(study, "pathology", "098765") == "Our 3 lumps"
    # An Enter straight after the dialog's would be taken for a bounce.
    page.wait_for_timeout(800)
    page.keyboard.press("Enter")
    went_on(page, reports[1])
    assert lead.annotations.get(task="codes", state="submitted").code == "05.98765"


def test_a_code_is_titled_in_the_tree_and_in_the_schemes_list(sign_in, study, lead, reader, reports):
    rows = [{"code": "A", "title": ""}, {"code": "B", "title": ""}, {"code": "C", "title": ""}]
    replace_scheme(study=study, scheme=Scheme.from_rows(rows))
    page = coding_page(sign_in, lead, reports)
    page.keyboard.press("h")
    page.locator("#tree button.option").first.focus()
    page.keyboard.press("l")
    page.keyboard.type("First\n")
    expect(page.locator("#tree button.option").first).to_contain_text("First")
    expect(page.locator("#tree button.option").first).to_be_focused()
    page.goto("/s/breast/scheme/")
    page.get_by_label("Give it a title: B").dblclick()
    page.fill("#titling-title", "Second")
    page.keyboard.press("Enter")
    expect(page.locator("#tree")).to_contain_text("Second")
    assert_well_made(page)
    assert [title(study, "code", node) for node in "ABC"] == ["First", "Second", ""]
    assert coding_page(sign_in, reader, reports).locator("#titling").count() == 0


def test_an_icd_10_code_is_typed_straight_in_whatever_its_letter(sign_in, study, lead, reports):
    replace_scheme(study=study, scheme=Scheme.icd10())
    page = coding_page(sign_in, lead, reports)
    page.keyboard.press("Shift+S")
    choose(page, "72.0", "S72.0")
    choose(page, "k35.8", "K35.8")
