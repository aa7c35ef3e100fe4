import pytest

from annotator.actions import annotations
from annotator.actions.samples import close_sample
from annotator.queries.exports import answers_on
from annotator.tasks.base import TASKS
from tests.factories import answer, make_member, make_sample


@pytest.fixture
def blind(study, reader, colleague, reports):
    """Both readers have answered the first report, for both tasks, in samples that are still open."""
    samples = [make_sample(study, reports[:1], [reader, colleague], task, blind=True) for task in TASKS]
    for member in (reader, colleague):
        answer(member, reports[0], links=[(0, 3)])
        answer(member, reports[0], code="05.311")
    return samples


def test_a_reader_sees_only_their_own_answers_until_the_sample_closes(api, reader, blind):
    caller = api(reader)

    def seen():
        agreement = caller.get("agreement/", task="links").json()
        return (
            {row["annotator"] for row in caller.rows("annotations/")},
            len(caller.rows("references/")),
            len(caller.rows("reports/", code="05")),
            (agreement["overall"]["f"], agreement["withheld"]),
        )

    assert seen() == ({"reader-1"}, 0, 0, (None, 1))
    for sample in blind:
        close_sample(sample=sample)
    assert seen() == ({"reader-1", "reader-2"}, 2, 1, (1, 0))


def test_a_viewer_sees_nothing_of_an_open_blind_sample(api, study, blind):
    caller = api(make_member(study, "viewer", "viewer"))
    assert caller.rows("annotations/") == caller.rows("references/") == []


@pytest.mark.parametrize("who", ["lead", "reader"])
def test_no_route_gives_a_suggestion_for_a_blind_report(request, api, who, reports, blind):
    caller = api(request.getfixturevalue(who))
    blinded, other = caller.rows("suggestions/", page_size=2)
    posted = caller.post("suggest/", {"text": reports[0].text}).json()
    for reply in (blinded, caller.get(f"reports/{reports[0].pk}/suggestions/").json(), posted):
        assert (reply["links"], reply["codes"], reply["withheld"]) == (None, None, ["links", "codes"])
    assert posted["completeness"] is None
    assert other["links"]["links"]


def test_a_draft_loses_its_suggestions_once_its_report_is_blind(api, study, lead, reader, reports):
    draft = annotations.open_annotation(member=lead, report=reports[0], task="links")
    annotations.set_note(annotation=draft, note="Later")
    assert api(lead).rows("annotations/")[0]["links"]
    make_sample(study, reports[:1], [reader], blind=True)
    assert api(lead).rows("annotations/")[0]["links"] == []


def test_an_imported_draft_that_began_from_suggestions_is_not_shown_while_its_report_is_blind(
    api, study, lead, reader
):
    draft = {"annotator": "visitor", "code": "05.311", "state": "draft", "assisted": True}
    text = "FINDINGS: There is a cyst in the left breast.\nIMPRESSION: Simple cyst."
    api(lead).post("reports/", {"id": "1", "text": text, "annotations": [draft]})
    report = study.reports.get(identifier="1")

    def shown():
        exported = answers_on(lead, [report.pk])[report.pk]
        return [each.code for each in exported], [row["code"] for row in api(lead).rows("annotations/")]

    assert shown() == (["05.311"], ["05.311"])
    sample = make_sample(study, [report], [reader], "codes", blind=True)
    assert shown() == ([], [None])
    close_sample(sample=sample)
    assert shown() == (["05.311"], ["05.311"])
