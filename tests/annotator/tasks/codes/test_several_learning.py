"""A coder of several ACR codes in a study: suggestions, evaluation, doubts, the archive and trends."""

import json

import pytest

from annotator.actions.samples import close_sample
from annotator.actions.studies import create_study
from annotator.actions.training import train_model
from annotator.actions.versions import borrow_model
from annotator.features.archive import actions as archive
from annotator.features.archive.queries import audit_result
from annotator.features.miscoded import queries as miscoded
from annotator.tasks.codes.several.actions import set_several_codes
from classifier.code_lists import answer_of, codes_of
from classifier.errors import InputError
from tests.annotator.archives import import_codes, work_off
from tests.annotator.test_import_export import command, exported, imported
from tests.classifier.codes.invented import several_coded_texts
from tests.factories import answer, client_of, make_report

FINDINGS = {"60.21": "quorl", "66.76": "blenk", "45.41": "snarv", "05.311": "dwimp"}
TEXT = "IMPRESSION: There is a quorl. No snarv. There is a blenk."
BOTH = {"60.21", "66.76"}


@pytest.fixture
def coded(study):
    set_several_codes(study=study, several=True)
    texts, answers = several_coded_texts(50, findings=FINDINGS)
    return import_codes(study, [TEXT + " Seen today.", *texts], ["60.21", *answers])


def test_a_trained_coder_serves_every_feature(study, lead, reader, coded, tmp_path):
    version, client, uncoded = (
        train_model(study=study, task="codes"),
        client_of(lead),
        make_report(study, "IMPRESSION: No dwimp. There is a blenk. There is a quorl."),
    )
    estimates = json.loads(command("quantify", "breast", "--json"))["estimates"]
    share = next(row["share"] for row in estimates if (row["axis"], row["code"]) == ("anatomy", "6"))
    known = sum(any(code[0] == "6" for code in codes_of(each.code)) for each in study.references.all())
    assert share * 52 == pytest.approx(known + 1, abs=0.2)

    doubt = miscoded.doubts(lead, version).first()
    assert (doubt.report, set(codes_of(doubt.code))) == (coded[0], BOTH)
    url = f"/s/breast/miscoded/{coded[0].pk}/"
    assert "66.76" in client.get(url).text
    client.post(url, {"seen": "60.21", "code": doubt.code})
    assert coded[0].references.get().code == doubt.code

    work_off(archive.start_coding(study=study))
    suggested = exported("breast")[-1]["suggestions"]
    assert {suggested["code"], *suggested["other_codes"]} == BOTH
    archive.set_threshold(study=study, threshold=0, readers=[reader])
    audit = archive.draw_audit(study=study, size=1, readers=[reader])
    answer(reader, uncoded, code=answer_of([*suggested["other_codes"], suggested["code"]]))
    close_sample(sample=audit.sample)
    assert audit_result(audit)["exact"]["value"] == 1

    command("export", "breast", "--format", "study", "--output", path := tmp_path / "whole.study")
    imported("copy", path)
    assert exported("copy") == exported("breast")
    with pytest.raises(InputError, match="--several-codes"):
        borrow_model(study=create_study(slug="single"), task="codes", source=study)


def test_evaluation_scores_the_sets(lead, coded):
    result = json.loads(command("evaluate", "breast", "--task", "codes", "--folds", "2", "--json"))
    assert 0.85 < result["micro_f1"] < 1 and result["anatomy"]["micro_f1"] == result["micro_f1"]
    client = client_of(lead)
    assert "Identical sets" in client.get("/s/breast/evaluation/codes/").text
    assert client.get("/s/breast/evaluation/codes/tables.xlsx").status_code == 200
