import json

import pytest
from django.urls import reverse

from annotator.features.splits import draft, editor
from annotator.models.mending import SplitFlag
from classifier.text.mending import Piece
from tests.factories import client_of, make_report


def test_a_flag_reaches_the_leads_list_once_until_it_is_dismissed(study, lead, reader, reports):
    for reason in ("first", "<b>cut short</b>"):
        reply = client_of(reader).post(
            reverse("splits-flag", args=[study.slug, reports[0].pk]), {"reason": reason}
        )
        assert reply.status_code == 200
    client = client_of(lead)
    page = client.get(reverse("splits", args=[study.slug]))
    assert page.context["page"].rows == [reports[0]]
    assert "&lt;b&gt;cut short" in page.text

    client.post(reverse("splits-dismiss", args=[study.slug, reports[0].pk]))
    assert client.get(reverse("splits", args=[study.slug])).context["page"].rows == []
    assert SplitFlag.objects.get().closed_at


def test_reports_that_cannot_be_linked_are_listed(study, lead, reports):
    bare = make_report(study, "FINDINGS: A cyst.")
    page = client_of(lead).get(reverse("splits", args=[study.slug]), {"show": "unlinkable"})
    assert page.context["page"].rows == [bare]


def test_a_step_stores_nothing(study, lead, reports):
    client, report = client_of(lead), reports[0]
    steps = client.get(reverse("splits-mend", args=[study.slug, report.pk])).context["steps"]
    step = {"steps": steps, "step": "merge", "at": report.text.index("The skin")}
    assert client.post(reverse("splits-step", args=[study.slug, report.pk]), step).context["findings"] == 2
    report.refresh_from_db()
    assert (report.finding_count, report.revision) == (3, 1)


@pytest.mark.parametrize(
    "steps",
    [
        "",
        "[]",
        '[[[0, 9999, "findings"]]]',
        "[[[1e999, 2, 3]]]",
        '{"a": 1}',
        "5",
        "[[2, 2], []]",
        "[[1], []]",
    ],
)
def test_a_split_that_does_not_fit_is_refused(study, lead, reports, steps):
    reply = client_of(lead).post(reverse("splits-mend", args=[study.slug, reports[0].pk]), {"steps": steps})
    assert reply.status_code == 400


def long_report(study, findings):
    return make_report(study, f"FINDINGS: {'A cyst. ' * findings}\nIMPRESSION: Cysts.")


def test_a_long_report_is_mended_a_page_at_a_time(study, lead, monkeypatch):
    monkeypatch.setattr(editor, "ROWS", 10)
    client, report = client_of(lead), long_report(study, 22)
    mend, step = (reverse(name, args=[study.slug, report.pk]) for name in ("splits-mend", "splits-step"))
    first = client.get(mend)
    assert first.text.count('<li class="piece') == 10
    joining = {"step": "merge", "at": report.document.sentences[-2].start}
    last = client.post(step, {"steps": first.context["steps"], "page": 99, **joining})
    shown = [row.text for group in last.context["groups"] for row in group["rows"]]
    assert (last.context["page"], shown) == (3, ["A cyst.", "A cyst. A cyst.", "IMPRESSION:", "Cysts."])
    client.post(mend, {"steps": last.context["steps"], "revision": 1})
    report.refresh_from_db()
    assert report.finding_count == 21


def test_steps_to_undo_add_little_to_what_the_page_sends(study, monkeypatch):
    report = long_report(study, 400)
    steps = [editor.stored_pieces(report, report)]
    for place in (1, 2, 200, 390, 3, 3):
        steps = editor.take_step(study, report, steps, editor.Step("merge", steps[-1][place].start, ""))
    written = draft.written_steps(steps)
    assert draft.read_steps(report, written) == steps
    assert len(written) < 1.1 * len(draft.written_steps(steps[-1:]))
    # A step that changes every piece, and would not fit, cannot be undone.
    monkeypatch.setattr(draft, "_MOST_BYTES", len(written))
    steps.append([piece._replace(kind="history") for piece in steps[-1]])
    assert draft.read_steps(report, draft.written_steps(steps)) == steps[-1:]


def test_a_mending_cannot_give_a_report_more_pairs_than_an_import_could(study, lead):
    report = long_report(study, 450)
    pieces = [
        Piece(start, end, "conclusion" if place % 2 else "findings")
        for place, (start, end, _section) in enumerate(report.document.sentences)
    ]
    form = {"steps": json.dumps([pieces]), "revision": 1}
    reply = client_of(lead).post(reverse("splits-mend", args=[study.slug, report.pk]), form, follow=True)
    assert "the limit is 50,000" in reply.text
    report.refresh_from_db()
    assert report.revision == 1
