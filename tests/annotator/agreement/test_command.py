import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotator.actions.people import annotator_named
from annotator.actions.samples import close_sample
from annotator.models import Annotation, Suggestion
from tests.factories import answer, make_report
from tests.shared import KNOWN_ANSWERS, shared_file

pytestmark = pytest.mark.django_db


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def agreement(*arguments, study="breast", task="links"):
    return json.loads(run("agreement", study, "--task", task, "--json", *arguments))


def store(member, report, task="links", **fields):
    fields.setdefault("state", "submitted")
    return Annotation.objects.create(study=report.study, report=report, annotator=member, task=task, **fields)


def test_sevenster_tables_from_import_to_json():
    run("import_reports", "paper", KNOWN_ANSWERS / "sevenster_tables.jsonl")
    found = agreement(study="paper")
    assert (found["basis"], len(found["pairs"])) == ("humans", 21)
    assert [round(found["overall"][name], 3) for name in ("f", "kappa")] == [0.623, 0.597]
    rows = {row["name"]: (row["origin"], row["selected"], round(row["f"], 3)) for row in found["annotators"]}
    assert rows["BR4"] == ("human", 364, 0.605)
    assert rows["SVM"][:2] == ("model", 211)


def test_three_coding_companies_from_import_to_json():
    scheme = shared_file("codes/cmc2007_scheme.csv")
    run("import_reports", "cmc", shared_file("codes/cmc2007.jsonl"), "--scheme", scheme)
    pairs = agreement(study="cmc", task="codes")["pairs"]
    assert [(round(pair["f"], 4), round(pair["kappa"], 4)) for pair in pairs] == [
        (0.8314, 0.8174),
        (0.7912, 0.7733),
        (0.8678, 0.8552),
    ]


def test_precision_is_a_against_b(blind):
    (pair,) = agreement()["pairs"]
    assert (pair["a"], pair["b"], pair["reports"]) == ("reader-1", "reader-2", 4)
    assert [pair["precision"], pair["recall"], pair["f"]] == pytest.approx([6 / 8, 6 / 7, 0.8])
    assert "F     0.800" in run("agreement", "breast", "--task", "links")


def test_an_empty_study_gives_nulls(study):
    found = agreement()
    assert (found["pairs"], found["overall"]["f"], found["overall"]["kappa"]) == ([], None, None)
    assert "nothing to compare" in run("agreement", "breast", "--task", "codes")


@pytest.mark.parametrize(
    "fields", [{"state": "draft"}, {"state": "skipped"}, {"practice": True}, {"adjudicated": True}]
)
def test_only_independent_submitted_answers_count(blind, lead, reports, fields):
    store(lead, reports[0], value=[[1, 4]], **fields)
    assert [row["name"] for row in agreement()["annotators"]] == ["reader-1", "reader-2"]


def test_revisions_after_closing_do_not_count(blind, colleague, reports):
    close_sample(sample=blind)
    answer(colleague, reports[3], links=[(0, 3), (2, 4)])
    assert agreement()["overall"]["f"] == pytest.approx(0.8)


def test_legacy_codes_stay_out_of_the_averages(study, reports, reader, colleague):
    for member, code in (
        (reader, "05.31"),
        (colleague, "05.31"),
        (annotator_named(study=study, name="imported"), "04.21"),
    ):
        store(member, reports[0], "codes", code=code)
    found = agreement(task="codes")
    assert [row["f"] for row in found["annotators"]] == [1, 1, 0]
    assert found["overall"]["f"] == 1


def test_the_model_is_not_scored_on_what_trained_it(blind, reports, trained):
    for report, basis in zip(reports, ["fold", "unseen", "seen", "seen"], strict=True):
        links = [[0, 3]] if basis != "seen" else [[0, 3], [2, 4]]
        Suggestion.objects.create(version=trained, report=report, basis=basis, data={"links": links})
    pair = agreement()["pairs"][1]
    assert (pair["b"], pair["reports"], pair["f"]) == ("model 1", 2, pytest.approx(2 / 3))


def test_assisted_answers_are_reported_apart(study, blind, reader, colleague):
    report = make_report(study)
    for member, seconds in ((reader, 10), (colleague, 20)):
        shown = {"links": [[0, 3], [1, 3]]}
        store(member, report, value=[[0, 3], [2, 4]], assisted=True, suggested=shown, seconds=seconds)
    found = agreement()
    assert (found["answers"], found["overall"]["reports"]) == ("unassisted", 4)
    assert found["details"]["by_kind"]["assisted"]["f"]["value"] == 1
    (effort,) = [row for row in found["details"]["effort"] if row["kind"] == "assisted" and not row["name"]]
    assert [effort[key] for key in ("suggested", "kept", "added", "seconds")] == [4, 2, 2, 15]
    assert agreement("--answers", "all")["overall"]["f"] == pytest.approx(16 / 19)


@pytest.mark.parametrize(("flags", "kind"), [((True, True), "assisted"), ((True, False), "all")])
def test_without_unassisted_pairs_the_others_lead(reports, reader, colleague, flags, kind):
    for member, assisted in zip((reader, colleague), flags, strict=True):
        store(member, reports[0], value=[[0, 3]], assisted=assisted)
    found = agreement()
    assert (found["answers"], found["overall"]["f"]) == (kind, 1)


def test_filters(study, blind, reports, reader, colleague, lead):
    extra = make_report(study, metadata={"modality": "MR", "birads": 4})
    for member, links in ((reader, [[0, 3]]), (colleague, [[1, 3]]), (lead, [[0, 3]])):
        store(member, extra, value=links)
    assert agreement("--sample", "S1")["overall"]["f"] == pytest.approx(0.8)
    assert agreement("--where", "birads=4")["overall"]["f"] == pytest.approx(1 / 3)
    assert agreement("--reader", "lead", "--reader", "reader-1")["overall"]["f"] == 1


@pytest.mark.parametrize("option", ["--sample", "--reader", "--where"])
def test_an_unknown_filter_is_named(blind, option):
    with pytest.raises(CommandError, match="nothing-such"):
        agreement(option, "nothing-such")
