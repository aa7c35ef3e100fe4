import json

import pytest

from annotator.actions.people import annotator_named
from annotator.actions.references import refresh_study
from annotator.actions.studies import create_study
from annotator.models import Study
from tests.annotator.test_import_export import command, exported, imported
from tests.factories import answer, make_member, make_report


def designate(study, member):
    study.designated = member
    study.save()
    refresh_study(study=study)


def references(slug):
    rows = Study.objects.get(slug=slug).references.order_by("report__identifier", "task")
    return list(rows.values_list("report__identifier", "source", "value", "code"))


@pytest.fixture
def export(study, reader, colleague, tmp_path):
    report, named = make_report(study), make_member(study, "reference")
    for member, finding, code in ((reader, 0, "05.311"), (colleague, 1, "60.21"), (named, 1, "60.21")):
        answer(member, report, links=[(finding, 3)])
        answer(member, report, code=code)

    def export(designated):
        designate(study, designated)
        command("export", study.slug, "--output", tmp_path / "all.jsonl")
        return tmp_path / "all.jsonl"

    return export


def test_an_empty_study_gets_the_references_of_the_export(export, reader):
    assert imported("copy", export(reader))["warnings"] == []
    assert references("copy") == [("r1", "designated", [], "05.311"), ("r1", "designated", [[0, 3]], "")]
    assert exported("copy") == exported("breast")


def test_a_designated_annotator_with_no_answers_still_displaces_the_one_named_reference(study, export):
    imported("copy", export(annotator_named(study=study, name="a model", origin="model")))
    assert [source for _, source, *_ in references("copy")] == ["majority", "majority"]
    assert Study.objects.get(slug="copy").designated.origin == "model"


def test_a_studys_own_choice_is_kept_with_a_warning(export, reader):
    other = create_study(slug="other")
    designate(other, annotator_named(study=other, name="reader-2"))
    (warning,) = imported("other", export(reader))["warnings"]
    assert '"reader-1" were the reference. Here those of "reader-2" are' in warning["reason"]
    assert references("other")[0] == ("r1", "designated", [], "60.21")


def test_a_study_that_has_answers_keeps_having_no_choice(export, reader):
    imported("copy", export(None))
    assert "nobody's are chosen" in imported("copy", export(reader))["warnings"][0]["reason"]
    assert Study.objects.get(slug="copy").designated is None


@pytest.mark.parametrize("given", ["reader-1", {"annotator": 3}, {"annotator": "a", "origin": "cat"}])
def test_a_malformed_designation_rejects_its_record(db, tmp_path, given):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Clear.", "designated_annotator": given}))
    assert "designated_annotator" in imported("copy", tmp_path / "a.jsonl")["rejected"][0]["reason"]
