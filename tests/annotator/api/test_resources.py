import pytest
from django.apps import apps
from django.core.management import call_command

from annotator.models import Access, Job
from tests.factories import TEXT, answer, client_of, make_member, make_report


def test_pages_lead_through_every_report_once(api, lead, reports):
    caller = api(lead)
    first = caller.get("reports/", page_size=3).json()
    second = caller.client.get(first["next"]).json()
    assert [row["id"] for row in first["results"] + second["results"]] == [report.pk for report in reports]
    assert second["next"] is None
    assert Access.objects.filter(action="listed").count() == 2


def test_a_made_up_cursor_is_not_found(api, lead):
    assert api(lead).get("reports/", cursor="cD1hYmM=").status_code == 404


def test_reports_are_filtered(api, study, lead, reader, reports):
    wanted = make_report(study, "FINDINGS: Spiculated mass.", "00123", date="2024-03-01")
    answer(reader, wanted, code="05.311")
    caller = api(lead)
    filters = {
        "q": "spiculated",
        "identifier": "00123",
        "date_from": "2024-01-01",
        "code": "05.",
        "linkable": False,
    }
    for name, value in filters.items():
        assert [row["id"] for row in caller.rows("reports/", **{name: value})] == [wanted.pk], name


@pytest.mark.parametrize(
    "query", [{"date_from": "soon"}, {"sample": "1.5"}, {"sample": 10**30}, {"q": "\0"}, {"to_do": "all"}]
)
def test_a_bad_filter_is_named(api, lead, query):
    reply = api(lead).get("reports/", **query)
    assert reply.status_code == 400
    assert reply.json()["fields"].keys() == query.keys()


def test_only_a_lead_sees_identifiers_and_metadata(api, study, lead, reader):
    report = make_report(study, identifier="00123", metadata={"ward": "3"})
    assert api(lead).get(f"reports/{report.pk}/").json()["identifier"] == "00123"
    assert not {"identifier", "metadata"} & api(reader).get(f"reports/{report.pk}/").json().keys()
    assert api(reader).get("reports/", identifier="00123").status_code == 403


def test_posted_records_are_imported_once_and_never_overwritten(api, study, lead, reader):
    record = {"id": "00123", "text": TEXT, "annotations": [{"annotator": "reference", "links": [[0, 3]]}]}
    caller = api(lead)
    assert caller.post("reports/", record).json()["imported"] == 1
    assert caller.post("reports/", [record]).json()["unchanged"] == 1
    assert len(caller.post("reports/", {"id": "00123", "text": "Other text."}).json()["rejected"]) == 1
    assert caller.rows("references/")[0]["links"] == [[0, 3]]
    assert caller.post("reports/", [{"text": TEXT}]).status_code == 400
    assert api(reader).post("reports/", record).status_code == 403


def test_a_reader_submits_reopens_and_skips(api, reader, reports):
    caller, route = api(reader), f"reports/{reports[0].pk}/answers/links/"
    stored = caller.put(route, {"links": [[2, 4], [0, 3]], "revision": 1, "note": "Sure"}).json()
    assert (stored["state"], stored["links"], stored["note"]) == ("submitted", [[0, 3], [2, 4]], "Sure")
    assert caller.rows("references/", task="links")[0]["source"] == "single"
    assert caller.put(route, {"state": "draft"}).json()["links"] == [[0, 3], [2, 4]]
    assert caller.put(route, {"state": "skipped", "skip_reason": "Unsure"}).json()["state"] == "skipped"
    assert caller.rows("references/") == []


@pytest.mark.parametrize(
    ("task", "body", "status"),
    [
        ("links", {"links": [[0, 3]], "revision": 7}, 409),
        ("links", {"links": [[3, 0]], "revision": 1}, 400),
        ("links", {"links": [[0]], "revision": 1}, 400),
        ("links", {"revision": 1}, 400),
        ("links", {"state": "draft", "links": []}, 400),
        ("codes", {"code": "cyst"}, 400),
        ("codes", {}, 400),
        ("codes", [1], 400),
        ("drawing", {"code": None}, 404),
    ],
)
def test_a_bad_answer_is_refused_and_not_stored(api, reader, reports, task, body, status):
    caller = api(reader)
    reply = caller.put(f"reports/{reports[0].pk}/answers/{task}/", body)
    assert (reply.status_code, bool(reply.json()["detail"])) == (status, True)
    assert caller.rows("annotations/") == []


def test_a_viewer_cannot_answer(api, study, reports):
    caller = api(make_member(study, "viewer", "viewer"))
    assert caller.put(f"reports/{reports[0].pk}/answers/codes/", {"code": None}).status_code == 403


def test_agreement_counts_the_answers(api, lead, reader, colleague, reports):
    answer(reader, reports[0], links=[(0, 3), (2, 4)])
    answer(colleague, reports[0], links=[(0, 3)])
    assert api(lead).get("agreement/", task="links").json()["overall"]["f"] == pytest.approx(2 / 3, abs=1e-3)
    assert api(lead).get("agreement/", task="links", sample="S9").status_code == 400


def test_posted_text_gets_links_and_notes_and_is_stored_nowhere(api, reader):
    caller = api(reader)
    caller.get("")
    text = (
        "FINDINGS: 🔹 A 9 mm cyst in the left breast. Skin normal.\nIMPRESSION: Right breast cyst. BI-RADS 2."
    )

    def everything():
        return [list(model.objects.values()) for model in apps.get_app_config("annotator").get_models()]

    before = everything()
    reply = caller.post("suggest/", {"text": text}).json()
    assert everything() == before
    assert text[reply["sentences"][1]["start"] : reply["sentences"][1]["end"]] == "Skin normal."
    assert [0, 2] in [entry[:2] for entry in reply["links"]["probabilities"]]
    assert (reply["birads"], reply["withheld"]) == ("2", [])
    assert reply["completeness"]
    assert reply["codes"]["code"].startswith("0")
    assert reply["codes"]["ranked"].keys() == {"anatomy", "pathology"}


def test_plain_text_is_read_in_its_charset(api, reader):
    caller = api(reader)
    body = "Résultats : Épanchement.".encode("cp1252")

    def post(content_type):
        return caller.client.generic("POST", caller.base + "suggest/", body, content_type)

    assert post("text/plain; charset=windows-1252").json()["language"] == "fr"
    assert "charset" in post("text/plain").json()["detail"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ("[" * 100_000, 400),
        ('{"text": "\\ud800"}', 400),
        ('{"text": ""}', 400),
        (" " * 3_000_000, 413),
    ],
    ids=["broken", "nested", "surrogate", "empty", "huge"],
)
def test_a_bad_body_is_refused(api, reader, body, status):
    caller = api(reader)
    assert (
        caller.client.generic("POST", caller.base + "suggest/", body, "application/json").status_code
        == status
    )


def test_a_lead_starts_cancels_and_resumes_a_job(api, lead, reader):
    caller = api(lead)
    job = caller.post("jobs/", {"start": "train", "task": "links"}).json()
    assert caller.post("jobs/", {"start": "train", "task": "links"}).json()["id"] == job["id"]
    assert caller.post(f"jobs/{job['id']}/cancel/").json()["state"] == Job.State.CANCELLED
    assert caller.post(f"jobs/{job['id']}/resume/").json()["state"] == Job.State.QUEUED
    assert [row["id"] for row in caller.rows("jobs/", state="queued")] == [job["id"]]
    assert api(reader).get(f"jobs/{job['id']}/").status_code == 403


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/studies/{study}/suggest/" in (tmp_path / "schema.yaml").read_text(encoding="utf-8")


def test_reports_cannot_be_added_to_the_demonstration(study, lead):
    study.fictional = True
    study.save()
    sent = client_of(lead).post(
        "/api/v1/studies/breast/reports/", {"id": "1", "text": "A cyst."}, "application/json"
    )
    assert sent.status_code == 400 and "fictional" in sent.json()["detail"]
    assert not study.reports.exists()
