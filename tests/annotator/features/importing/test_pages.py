import datetime
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from annotator.actions.jobs import resume_job
from annotator.features.importing.actions import storing as imports
from annotator.formats import preview_budget
from annotator.jobs.run import Run
from annotator.jobs.worker import work_off
from annotator.models import Study
from annotator.models.imports import Import, UploadChunk
from tests.annotator.importing import bring
from tests.factories import client_of
from tests.formats.in_memory import as_xlsx, as_zip

TABLE = 'Accession;Name;Date;Report\n007;Someone;21/03/2024;"FINDINGS: A <b>cyst.\nIMPRESSION: Cyst."\n008;Else;;\n'


@pytest.fixture
def client(lead):
    return client_of(lead)


def upload(client, content, name="r.csv"):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post(reverse("import", args=["breast"]), {"files": [file]})["Location"]


def run(client, url, **choices):
    response = client.post(url, {"start": "1", **choices})
    work_off()
    return response


def test_the_preview_shows_the_split_and_stores_no_report(client, study):
    page = client.get(upload(client, TABLE)).text
    assert "<span>A &lt;b&gt;cyst.</span>" in page
    assert "21 March 2024" in page
    assert "Looks identifying" in page
    assert not study.reports.exists()


def test_an_import_ends_with_counts_and_a_list_and_its_upload_is_gone(client, study):
    run(client, url := upload(client, TABLE))
    report = study.reports.get()
    assert (report.identifier, report.metadata) == ("007", {})
    assert "<b>1</b> rejected" in client.get(url).text
    listed = b"".join(client.get(f"{url}problems/").streaming_content).decode("utf-8-sig")
    assert listed.splitlines()[1] == 'rejected,"r.csv, row 3",There is no report text.'
    assert not UploadChunk.objects.exists()


def test_a_workbook_is_read_across_chunks(client, study, monkeypatch):
    monkeypatch.setattr(UploadChunk, "BYTES", 700)
    run(client, upload(client, as_xlsx([["id", "text"], ["007", "Clear."]]), "r.xlsx"))
    assert study.reports.get().text == "Clear."


def test_pasted_text(client, study):
    run(
        client,
        client.post(reverse("import", args=["breast"]), {"text": "Clear.\r\nIMPRESSION: Normal."})[
            "Location"
        ],
    )
    assert study.reports.get().text == "Clear.\nIMPRESSION: Normal."


@pytest.mark.parametrize(
    ("content", "question", "choice", "stored"),
    [
        ("date,text\n01/02/2024,a\n", "Choose the date order", {"date_order": "mdy"}, ("a", "2024-01-02")),
        ("id,text\n1,a\n1,b\n", "more than one text", {"repeats": "join"}, ("a\nb", "None")),
        ("x,y\n1,a\n", "No column", {"column": "y", "role": "text", "shown": "metadata"}, ("a", "None")),
    ],
)
def test_an_ambiguous_file_waits_for_an_answer(client, study, content, question, choice, stored):
    url = upload(client, content)
    assert question in run(client, url).text
    assert not study.reports.exists()
    run(client, url, **choice)
    assert (study.reports.get().text, str(study.reports.get().date)) == stored


def test_an_upload_to_the_demonstration_starts_a_study_of_its_own(client, study, lead):
    Study.objects.update(fictional=True)
    run(client, url := upload(client, TABLE, "Chest 2024.csv"))
    own = Study.objects.get(slug="chest-2024")
    assert (own.fictional, own.report_count, own.members.get().user) == (False, 1, lead.user)
    assert "Add readers" in client.get(url).text
    assert not study.imports.exists()


def test_masking_is_offered_and_applied(client, study):
    url = upload(client, "MRN: 77123\nClear.", "a.txt")
    assert "<q>MRN: 77123</q>" in client.get(url).text
    run(client, url, mask_text="on")
    assert study.reports.get().text == "MRN: XXXXX\nClear."


def test_a_second_click_starts_nothing(client, study):
    url = upload(client, TABLE)
    client.post(url, {"start": "1"})
    run(client, url)
    assert study.jobs.count() == 1


def test_a_job_that_is_taken_up_again_counts_each_row_once(client, study, monkeypatch):
    monkeypatch.setattr(imports, "BATCH_ITEMS", 2)
    url = upload(client, "id,text\n1,a\n2,\n3,c\n4,d\n5,e\n")
    with monkeypatch.context() as patch:
        patch.setattr(Run, "progress", lambda *_: 1 / 0)
        run(client, url)
    assert "stopped before its end" in client.get(url).text
    resume_job(job=study.jobs.get())
    work_off()
    batch = study.imports.get()
    assert (batch.state, batch.imported, batch.unchanged, batch.problems.count()) == ("done", 4, 0, 1)


def test_uploads_that_are_discarded_or_abandoned_are_removed(client, study):
    discarded, _, fresh = (upload(client, TABLE) for _ in range(3))
    client.post(f"{discarded}discard/")
    Import.objects.filter(pk=study.imports.earliest("pk").pk).update(
        touched_at=timezone.now() - datetime.timedelta(2)
    )
    client.get(reverse("import", args=["breast"]))
    assert (study.imports.count(), UploadChunk.objects.count(), client.get(fresh).status_code) == (1, 1, 200)


def counts(page):
    return re.findall(r'<div class="stat">\s*<b>(\d+)</b> ([^<]+?)\s*<', page)


def test_the_counts_of_the_preview_are_those_of_the_import(client, study):
    head = "id,status,code,text\n"
    run(client, upload(client, f"{head}same,,,One.\nother,,,Two.\ndraft,P,,Three.\ncoded,,,Four.\n"))
    rows = "same,,,One.\nother,,,Changed.\ndraft,F,,Signed.\ncoded,,8.9,Four.\nnew,,,Five.\nnew,,,Five.\nblank,,,\n"
    url = upload(client, head + rows)
    before = counts(client.get(url).text)
    assert before == [
        ("1", "new report"),
        ("1", "given more answers"),
        ("1", "given a later text"),
        ("2", "already there"),
        ("2", "rejected"),
        ("2", "warnings"),
    ]
    run(client, url)
    assert counts(client.get(url).text) == before


def test_two_columns_with_one_role_can_be_put_right(client, study):
    url = upload(client, "id,a,b,text\n1,x,y,Clear.\n")
    page = client.post(
        url, {"column": ["a", "b"], "shown": ["metadata"] * 2, "role": ["id"] * 2}, follow=True
    ).text
    assert "Choose one." in page
    assert page.count('<option value="id" selected>') == 2
    run(client, url, column=["a", "b"], shown=["id", "id"], role=["metadata", "id"])
    assert study.reports.get().identifier == "y"


ZIPPED = {
    "one.txt": "Clear.",
    "two.txt": "A cyst.",
    "index.csv": "file,accession,date\none.txt,A1,2024-03-01\n",
}


@pytest.mark.parametrize(
    ("button", "stored"),
    [
        ("index", [("A1", datetime.date(2024, 3, 1)), ("two", None)]),
        ("leave out", [("one", None), ("two", None)]),
    ],
)
def test_a_table_among_documents_is_offered_as_their_index_or_left_out(client, study, button, stored):
    url = upload(client, as_zip(ZIPPED), "r.zip")
    assert f'name="{button}" value="index.csv"' in client.get(url).text
    client.post(url, {button: "index.csv"})
    run(client, url)
    assert list(study.reports.order_by("pk").values_list("identifier", "date")) == stored


def test_a_file_that_was_left_out_can_be_taken_in_again(client, study):
    url = upload(client, as_zip({"one.txt": "Clear.", "two.txt": "A cyst."}), "r.zip")
    page = client.post(url, {"file": ["one.txt", "two.txt"], "use": ["leave out"] * 2}, follow=True).text
    assert "There is nothing to import" in page
    run(client, url, file=["one.txt", "two.txt"], use=["read", "leave out"])
    assert study.reports.get().identifier == "one"


@pytest.mark.parametrize(
    "content",
    [
        "id,date,text\n1,01/02/2024,Clear.\n",
        "a,b\n1,2\n",
        "id,name,code,text\n1,Doe,8.9,One.\n1,Doe,8.9,Two.\n",
    ],
    ids=["date order", "no text", "conflict and repair"],
)
def test_no_page_advises_a_flag_of_the_command(client, study, content):
    url = upload(client, content)
    pages = [client.get(url).text, client.post(url, {"start": "1"}, follow=True).text]
    batch = bring(study, content, "r.csv")
    assert batch.problems.filter(reason__contains=" (--").exists()
    url = reverse("import-detail", args=["breast", batch.pk])
    pages += [client.get(url).text, b"".join(client.get(f"{url}problems/").streaming_content).decode()]
    assert [re.findall(r"[ (]--[a-z]+", page) for page in pages] == [[]] * 4


def test_counts_of_a_file_that_was_read_in_part_say_so(client, monkeypatch):
    monkeypatch.setattr(preview_budget, "MOST_ITEMS", 25)
    page = client.get(upload(client, "id,text\n" + "".join(f"{n},Clear.\n" for n in range(30)))).text
    assert "<b>25+</b> new reports" in page
