import io
import json

import pytest
from django.core.management import call_command

from annotator.models import StoredScheme, Study
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.search import find_codes
from classifier.codes.scheme import Scheme
from classifier.word_lists import installed
from tests.annotator.coded_study import fill
from tests.factories import client_of

REPORTS = (
    "id,text,code\n1,The appendix is thick and inflamed.,k358\n2,A stone blocks the left ureter.,N20.1\n"
)


@pytest.fixture
def imported(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reports.csv").write_text(REPORTS)

    def imported(*flags, study="new", file="reports.csv"):
        call_command("import_reports", study, file, "--json", *flags, stdout=(output := io.StringIO()))
        return json.loads(output.getvalue())

    return imported


def codes_of(slug):
    return sorted(Study.objects.get(slug=slug).annotations.values_list("code", flat=True))


def scheme(slug="new"):
    return scheme_of(Study.objects.get(slug=slug))


def test_icd_10_codes_in_an_acr_study_name_the_flag_and_its_advice_works(imported):
    assert ["--scheme icd10" in warning["reason"] for warning in imported()["warnings"]] == [True, True]
    assert imported("--scheme", "icd10")["rejected"] == []
    assert codes_of("new") == ["K35.8", "N20.1"]
    assert imported("--scheme", "icd10")["unchanged"] == 2


def test_the_list_is_not_stored_with_the_study(imported):
    imported("--scheme", "icd10")
    assert scheme().title("code", "N20.1") == "Calculus of ureter"
    assert len(json.dumps(StoredScheme.objects.get().data)) < 2000


def test_a_file_of_that_name_wins(imported, tmp_path):
    (tmp_path / "icd10").write_text("code,title\nN20.1,Ours\n")
    imported("--scheme", "icd10")
    assert (scheme().is_icd10, scheme().title("code", "N20.1")) == (False, "Ours")


@pytest.mark.parametrize("kind", ["jsonl", "study"])
def test_an_export_opens_as_an_icd_10_study(imported, kind):
    imported("--scheme", "icd10")
    call_command("export", "new", "--format", kind, "--output", f"out.{kind}")
    imported(study="copy", file=f"out.{kind}")
    assert (scheme("copy").is_icd10, codes_of("copy")) == (True, codes_of("new"))


def test_a_new_study_may_choose_it(lead):
    client_of(lead).post("/new/", {"name": "Belly", "scheme": "icd10"})
    client_of(lead).post("/new/", {"name": "Chest"})
    assert (scheme("belly").is_icd10, scheme("chest").is_acr) == (True, True)


def test_the_scheme_page_offers_it_until_a_code_is_given(study, lead):
    client = client_of(lead)
    for name in ("icd10", "acr"):
        assert f'value="{name}"' in client.get("/s/breast/scheme/").text
        client.post("/s/breast/scheme/import/", {"built_in": name})
        assert scheme("breast").is_icd10 == (name == "icd10")
    study.refresh_from_db()
    fill(study)
    assert 'value="icd10"' not in client.get("/s/breast/scheme/").text
    assert "start a new study" in client.post("/s/breast/scheme/import/", {"built_in": "icd10"}).text


@pytest.mark.parametrize(("query", "first"), [("type 2 diabetes mellitus", "E11"), ("K3", "K30")])
def test_what_only_looks_like_a_code_is_searched_for(query, first):
    results = find_codes(Scheme.icd10(), installed(), query, "", [])
    assert (results.found[0][1][0].node, list(results.typed), results.illegal) == (first, [], "")
