import numpy as np
from playwright.sync_api import expect

from annotator.actions.people import annotator_named
from annotator.tasks.questions.form.actions import store_form
from classifier.questions import Form, Question
from tests.annotator.tasks.questions.test_agreement import store
from tests.browser.checks import assert_well_made
from tests.browser.steps import follow
from tests.classifier.agreement.simulation import answered_reports
from tests.factories import make_report

FORM = Form(
    (
        Question("Cardiomegaly", "yes_no"),
        Question("Pleural effusion", "presence"),
        Question("Density", "ordinal", tuple("abcd")),
        Question("Size", "number", unit="mm"),
    )
)


def test_a_lead_goes_from_the_form_to_a_question_and_its_reports(transactional_db, sign_in, study, lead):
    store_form(study=study, form=FORM)
    origins = {"reader-a": "human", "reader-b": "human", "reader-c": "human", "gpt": "model"}
    members = [annotator_named(study=study, name=name, origin=origin) for name, origin in origins.items()]
    for simulated in answered_reports(30, FORM, list(origins), np.random.default_rng(0)):
        report = make_report(study)
        for member in members:
            store(member, report, simulated.answers[member.name])

    page = sign_in(lead, "/s/breast/agreement/?task=questions")
    expect(page.locator("#how-counted")).to_contain_text("reader-c helped to make the reference")
    assert_well_made(page)
    follow(page.locator("#by-question").get_by_role("link", name="Pleural effusion"))
    page.get_by_label("How “uncertain” is counted").select_option("present")
    expect(page.locator("#how-counted")).to_contain_text("was counted as present")
    expect(page.locator(".part h2")).to_have_text("Pleural effusion")

    cell = page.locator("#crosstabs tr", has_text="gpt").first.get_by_role("link").first
    reports = int(cell.inner_text())
    follow(cell)
    expect(page.locator("h1")).to_have_text("gpt against the reference")
    expect(page.locator("tbody tr")).to_have_count(reports)
    follow(page.get_by_text("Back to the figures"))
    page.get_by_label("What to show").select_option("Size")
    expect(page.get_by_label("Download SVG: Size: reader-a minus reader-b")).to_be_visible()
