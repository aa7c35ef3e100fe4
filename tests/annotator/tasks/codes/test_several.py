"""A study that takes several codes a report."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.actions import annotations
from annotator.actions.adjudication import open_adjudication
from annotator.actions.samples import close_sample
from annotator.models import Study
from annotator.queries.reports import Search
from annotator.tasks.codes.several.actions import set_several_codes
from classifier.code_lists import answer_of, codes_of
from classifier.errors import InputError
from tests.annotator.importing import bring, reasons
from tests.annotator.test_import_export import command, exported, imported, table
from tests.factories import answer, client_of, make_member, make_sample
from tests.shared import shared_file

pytestmark = pytest.mark.django_db

FILMS = "id,text,code\n" + "".join(
    f"{number},Film {number} shows a large heart and an effusion.,CM;EFF\n" for number in range(12)
)
SCHEME = "code,title,parent\nCHEST,Chest,\nCM,Cardiomegaly,CHEST\nEFF,Effusion,CHEST\n"


@pytest.fixture
def films(tmp_path):
    (tmp_path / "films.csv").write_text(FILMS)
    (tmp_path / "scheme.csv").write_text(SCHEME)
    return lambda *flags: imported(
        "films", tmp_path / "films.csv", "--scheme", tmp_path / "scheme.csv", *flags
    )


@pytest.fixture
def several(study):
    set_several_codes(study=study, several=True)


def shares():
    return {
        row["code"]: row["share"] for row in json.loads(command("quantify", "films", "--json"))["estimates"]
    }


def give(member, report, *codes):
    return answer(member, report, code=answer_of(codes) or None)


def reference(report):
    found = report.references.filter(task="codes").first()
    return found and codes_of(found.code)


def test_twelve_films_count_once_under_each_code_and_once_under_their_parent(films):
    assert films("--several-codes")["warnings"] == []
    assert shares() == {"CHEST": 1, "CM": 1, "EFF": 1}
    assert films()["unchanged"] == 12
    row = table("films")[0]
    assert (row["code"], row["other_codes"], row["code_independent"]) == ("CM", "EFF", "CM; EFF")


def test_a_study_of_one_code_says_so_and_takes_the_others_up_later(films):
    (warning,) = films()["warnings"]
    assert (
        "12 answers have more than one code" in warning["reason"] and "--several-codes" in warning["reason"]
    )
    assert shares()["EFF"] == 0
    before = exported("films")
    assert films("--several-codes")["unchanged"] == 12
    assert shares()["EFF"] == 1
    assert exported("films") == [{**record, "several_codes": True} for record in before]
    assert set_several_codes(study=Study.objects.get(slug="films"), several=False) == 12
    assert shares()["EFF"] == 0
    assert exported("films") == before


def test_an_illegal_code_is_kept_and_costs_no_other(study, several):
    batch = bring(study, 'id,text,code\n1,A cyst of the left breast.,"-1.-1, 05.311, 45.7, 60.21"\n', "r.csv")
    assert reference(study.reports.get()) == ["05.311", "60.21"]
    assert "45.7" in reasons(batch, rejected=False)
    assert exported(study.slug)[0]["annotations"][0]["other_codes"][:2] == ["60.21", "45.7"]


def test_the_reference_is_the_majority_code_by_code(study, several, lead, reader, colleague, reports):
    third, (first, second, *_) = make_member(study, "third"), reports
    give(reader, first, "60.21", "05.311", "45.41")
    give(colleague, first, "05.311", "60.21")
    assert reference(first) is None
    ruling = open_adjudication(member=lead, report=first, task="codes")
    assert set(codes_of(ruling.code)) == {"05.311", "60.21"}
    give(third, first, "60.21", "81.32")
    assert reference(first) == ["60.21", "05.311"]
    give(reader, second, "60.21", "05.311")
    give(colleague, second, "05.311", "60.21")
    assert set(reference(second)) == {"05.311", "60.21"}
    assert 0 < second.disputes.get().score < first.disputes.get().score


def test_a_page_that_showed_another_main_code_is_out_of_date(several, reader, reports):
    annotation = give(reader, reports[0], "60.21", "05.311")
    seen = answer_of(["05.311", "60.21"])
    with pytest.raises(annotations.OutOfDate, match=r"60\.21; 05\.311"):
        annotations.submit(annotation=annotation, answer=seen, seen=seen)


def test_readers_codes_need_the_setting_and_keep_it_on(study, lead, reader, reports):
    with pytest.raises(InputError, match="takes one code a report"):
        give(reader, reports[0], "60.21", "05.311")
    client_of(lead).post("/s/breast/scheme/several/", {"several": "on"})
    study.refresh_from_db()
    give(reader, reports[0], "60.21", "05.311")
    with pytest.raises(InputError, match="cannot go back"):
        set_several_codes(study=study, several=False)


def test_a_search_finds_any_code_but_not_the_sides_of_two(study, several, lead, reader, reports):
    give(reader, reports[0], "60.21", "05.311")
    for typed, found in {"6": 1, "05.3": 1, ".31": 1, "60.3": 0, "5": 0}.items():
        assert Search(code=typed).reports(lead).count() == found, typed


def test_a_revised_answer_survives_an_export_and_a_study_file(
    study, several, lead, reader, reports, tmp_path
):
    sample = make_sample(study, reports[:1], [reader], "codes")
    give(reader, reports[0], "60.21", "05.311")
    close_sample(sample=sample)
    give(reader, reports[0], "05.311", "45.41")
    records = exported(study.slug)
    (given,) = records[0]["annotations"]
    assert (given["code"], given["other_codes"]) == ("05.311", ["45.41"])
    assert (given["independent"]["code"], given["independent"]["other_codes"]) == ("60.21", ["05.311"])
    for kind in ("jsonl", "study"):
        command("export", study.slug, "--format", kind, "--output", path := tmp_path / f"out.{kind}")
        imported(kind, path)
        assert exported(kind)[0]["annotations"] == [given]
        assert reference(Study.objects.get(slug=kind).reports.get(identifier="r1")) == ["05.311", "45.41"]


def test_the_api_has_a_main_code_and_other_codes(study, several, lead, reports):
    client, root = client_of(lead), "/api/v1/studies/breast"
    body = {"code": "60.21", "other_codes": ["05.311"]}
    url = reverse("api-answer", args=["breast", reports[0].pk, "codes"])
    assert client.put(url, body, "application/json").json().items() >= body.items()
    (found,) = client.get(f"{root}/references/?code=05").json()["results"]
    assert found.items() >= body.items()


def test_a_new_study_can_take_several_codes(admin_client):
    admin_client.post(reverse("new-study"), {"name": "New", "several_codes": "on"})
    assert Study.objects.get(name="New").settings["several_codes"]


def test_the_preview_names_the_setting_until_it_is_on(study, lead):
    client = client_of(lead)
    file = SimpleUploadedFile("r.csv", b'id,text,code\n1,A cyst of the left breast.,"05.311, 60.21"\n')
    url = client.post("/s/breast/import/", {"files": file})["Location"]
    assert "Take several codes a report" in (page := client.get(url).text) and "--several" not in page
    set_several_codes(study=study, several=True)
    assert "Take several codes a report" not in (page := client.get(url).text) and "05.311; 60.21" in page


def test_the_cmc_coders_agree_as_is_known(tmp_path):
    scheme = shared_file("codes/cmc2007_several_scheme.csv")
    imported("cmc", shared_file("codes/cmc2007_several.jsonl"), "--scheme", scheme, "--several-codes")
    result = json.loads(command("agreement", "cmc", "--task", "codes", "--json"))
    pairs = {(pair["a"][-1], pair["b"][-1]): (pair["f"], pair["exact"]) for pair in result["pairs"]}
    known = {("1", "2"): (0.7397, 0.5879), ("1", "3"): (0.6561, 0.5020), ("2", "3"): (0.7089, 0.5460)}
    for pair, figures in known.items():
        assert pairs[pair] == pytest.approx(figures, abs=5e-5)
    page = client_of(make_member(Study.objects.get(slug="cmc"), "lead", "lead"))
    assert "Same main code" in page.get("/s/cmc/agreement/?task=codes").text
