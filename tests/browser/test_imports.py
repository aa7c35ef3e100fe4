import json

import pytest
from playwright.sync_api import expect

from annotator.actions.queues import top_up
from annotator.jobs.worker import work_off
from tests.annotator.importing import bring, oru
from tests.browser.checks import assert_well_made
from tests.browser.steps import follow
from tests.factories import answer
from tests.formats.in_memory import as_zip

pytestmark = pytest.mark.django_db(transaction=True)

EXPORT = """Radiology export
Accession;Patient name;Exam date;ACR;Why;Report
00123;Example, Testa;01/02/2024;05.311;Palpable lump.;"FINDINGS: A 9 mm cyst at 2 o'clock. Größe stable.
IMPRESSION: 1. Simple cyst. 2. BI-RADS 2."
00124;Example, Testb;03/04/2024;6.2;Cough.;"MRN: 77123
FINDINGS: Right lower lobe opacity. No effusion.
IMPRESSION: Pneumonia."
00125;Example, Testc;03/04/2024;;;
"""


def test_a_lead_corrects_imports_exports_and_undoes(sign_in, lead, study):
    page = sign_in(lead, "/s/breast/import/")
    assert_well_made(page)
    with page.expect_navigation():
        page.set_input_files(
            "[name=files]", {"name": "ris.csv", "mimeType": "text/csv", "buffer": EXPORT.encode("cp1252")}
        )
    start = page.get_by_role("button", name="Import", exact=True)
    expect(start).to_be_disabled()
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_text("1 February 2024")).to_be_visible()
    page.get_by_label("Why").select_option("history")
    expect(page.locator(".example span", has_text="Palpable lump.")).to_be_visible()
    assert_well_made(page)
    follow(start)
    work_off()
    expect(page.get_by_text("There is no report text.")).to_be_visible()
    assert_well_made(page)
    result = page.url

    page.goto("/s/breast/export/")
    assert_well_made(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="JSONL").click()
    first = json.loads(download.value.path().read_text(encoding="utf-8").splitlines()[0])
    assert (first["id"], first["date"], first["metadata"]) == ("00123", "2024-02-01", {"birads": "2"})
    assert first["text"].startswith("HISTORY: Palpable lump.\n\nFINDINGS: A 9 mm cyst at 2 o'clock. Größe")

    page.goto(result)
    page.on("dialog", lambda dialog: dialog.accept())
    follow(page.get_by_role("button", name="Undo this import"))
    work_off()
    expect(page.get_by_text("This import has been undone.")).to_be_visible()
    assert not study.reports.exists()


def test_the_page_says_what_is_too_much_before_sending_it(sign_in, lead):
    page = sign_in(lead, "/s/breast/import/")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    files = [{"name": f"{n}.txt", "mimeType": "text/plain", "buffer": b"Normal."} for n in range(1001)]
    page.set_input_files("[name=files]", files)
    expect(page.get_by_role("alert")).to_contain_text("more than 1,000 files")
    page.get_by_text("Or paste a report").click()
    # Laying out that much text would take the browser long.
    page.eval_on_selector("#pasted", "area => { area.hidden = true; area.value = 'é'.repeat(9e6) }")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("16 MB")
    expect(page.locator("#sending")).to_be_hidden()
    assert sent == []


CUT_OFF = """selects => selects.filter(select => {
    const whole = select.parentNode.appendChild(select.cloneNode(true));
    whole.style.cssText = "position: absolute; width: auto; max-width: none";
    const wanted = whole.offsetWidth;
    whole.remove();
    return select.offsetWidth < wanted;
}).map(select => select.name)"""


def test_a_zip_of_documents_is_imported_with_its_index(sign_in, lead, study):
    index = "File;Accession;Date\none.txt;A1;01/02/2024\ntwo.txt;A2;03/02/2024\n"
    content = as_zip(
        {"one.txt": "FINDINGS: A cyst.\nIMPRESSION: Cyst.", "two.txt": "Clear.", "index.csv": index}
    )
    page = sign_in(lead, "/s/breast/import/", viewport={"width": 1280, "height": 800})
    with page.expect_navigation():
        page.set_input_files(
            "[name=files]", {"name": "r.zip", "mimeType": "application/zip", "buffer": content}
        )
    follow(page.get_by_role("button", name="Use it for the documents"))
    expect(page.get_by_role("alert")).to_contain_text("Choose the date order")
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_text("1 February 2024")).to_be_visible()
    assert page.eval_on_selector_all("#preview select", CUT_OFF) == []
    assert_well_made(page)
    page.get_by_label("two.txt").select_option("leave out")
    expect(page.locator(".stat").first).to_have_text("1 new report")
    follow(page.get_by_role("button", name="Import", exact=True))
    work_off()
    assert [(report.identifier, str(report.date)) for report in study.reports.all()] == [("A1", "2024-02-01")]


def test_a_lead_takes_a_later_version_while_its_reader_has_it_open(sign_in, lead, reader, study):
    findings = "FINDINGS: A 7 mm nodule lies in the left upper lobe. No effusion."
    bring(study, oru("P", "20240301", findings, "IMPRESSION: Right upper lobe nodule."))
    top_up(member=reader, task="codes")
    answer(reader, report := study.reports.get(), code="60.21")
    batch = bring(
        study, oru("F", "20240302", findings, "IMPRESSION: Left upper lobe nodule. CT in 6 months.")
    )
    desk = sign_in(reader, f"/s/breast/code/{report.pk}/")
    desk.wait_for_selector("body[data-ready]")

    page = sign_in(lead, f"/s/breast/import/{batch.pk}/")
    page.get_by_role("link", name="Later versions").click()
    expect(page.locator("del")).to_have_text("Right")
    assert_well_made(page)
    page.get_by_role("button", name="Use the later text").click()
    expect(page.get_by_text("1 answer went back to be checked.")).to_be_visible()
    page.goto(f"/s/breast/reports/{report.pk}/history/")
    assert_well_made(page)

    desk.keyboard.press("Enter")
    expect(desk.get_by_text("Left upper lobe nodule.")).to_be_visible()
    assert report.annotations.get(task="codes").state == "draft"


def test_a_lead_maps_a_column_for_each_reader_to_a_new_question(sign_in, lead, study):
    content = b"id,text,reader_a,gpt,JS\n1,Small left effusion.,1,yes,1\n2,Clear lungs.,,no,-1\n"
    page = sign_in(lead, "/s/breast/import/")
    with page.expect_navigation():
        page.set_input_files("[name=files]", {"name": "read.csv", "mimeType": "text/csv", "buffer": content})
    follow(page.get_by_role("button", name="Read as answers"))
    page.get_by_label("Name of new question 1").fill("Effusion")
    page.keyboard.press("Tab")
    expect(page.locator(".as-read", has_text="reader_a")).to_contain_text("Effusion: yes")
    page.get_by_label("To which question, in JS").select_option("Effusion")
    expect(page.get_by_label("Name of new question 2")).to_have_count(0)
    page.get_by_label("By whom, in JS").fill("js")
    page.keyboard.press("Tab")
    expect(page.locator(".as-read", has_text="js").last).to_contain_text("Effusion: uncertain")
    assert_well_made(page)
    page.get_by_label("An empty answer means").select_option("absent")
    follow(page.get_by_role("button", name="Import", exact=True))
    work_off()
    second = study.annotations.filter(report__identifier="2")
    assert {(each.annotator.name, each.annotator.origin, each.answer["Effusion"]) for each in second} == {
        ("reader_a", "human", "absent"),
        ("gpt", "model", "absent"),
        ("js", "human", "uncertain"),
    }
