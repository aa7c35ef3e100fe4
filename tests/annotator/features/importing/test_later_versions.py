"""Which text stands after the versions of a report."""

import json
import random
from itertools import permutations

import pytest
from django.urls import reverse

from annotator.features.importing.actions.storing import store_records
from annotator.formats.options import Reading
from annotator.formats.sources import bytes_source, read_sources
from annotator.queries.search import matching
from tests.annotator.importing import (
    CORRECTED,
    DAY_1,
    DAY_2,
    DAY_3,
    DRAFT,
    FINAL,
    PRELIMINARY,
    SIGNED,
    addendum,
    bring,
    bring_all,
    mdm,
    oru,
    reasons,
    table,
    text,
)
from tests.factories import client_of
from tests.formats.messages.test_dicom import item, report


def test_the_final_report_replaces_the_preliminary_one_of_an_earlier_import(study, lead):
    bring(study, PRELIMINARY)
    batch = bring(study, SIGNED)
    report = study.reports.get()
    assert (batch.imported, batch.replaced, batch.added, batch.rejected) == (1, 1, 0, 0)
    assert (report.text, report.metadata["status"], report.finding_count) == ("\n".join(FINAL), "final", 2)
    assert [matching(study.reports, word).count() for word in ("heart", "right")] == [1, 0]
    page = client_of(lead).get(reverse("reports-history", args=["breast", report.pk])).text
    assert "<del>Right</del>" in page
    assert "<ins>Left</ins>" in page


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_the_latest_version_stands_in_whatever_order_they_come(study, order):
    versions = [PRELIMINARY, SIGNED, oru("C", DAY_3, *CORRECTED)]
    for number in order:
        bring(study, versions[number])
    assert text(study) == "\n".join(CORRECTED)
    again = bring(study, "".join(versions))
    assert (again.unchanged, again.imported, again.rejected) == (1, 0, 0)


def test_an_earlier_version_is_refused_with_its_cause(study):
    bring(study, SIGNED)
    assert "an earlier version" in reasons(bring(study, PRELIMINARY), rejected=True)


def test_times_are_compared_with_their_offsets(study):
    bring(study, oru("C", "20241027024000+0200", *FINAL))
    bring(study, oru("C", "20241027021000+0100", *CORRECTED))
    assert text(study) == "\n".join(CORRECTED)


@pytest.mark.parametrize(
    "other",
    [
        oru("F", DAY_2, *CORRECTED),
        oru("C", DAY_3, *CORRECTED, patient="800999"),
        oru("C", DAY_3, *CORRECTED, exam="MR2"),
    ],
    ids=["no sign", "another patient", "another examination"],
)
def test_a_different_text_that_is_no_later_version_is_a_conflict(study, other):
    bring(study, SIGNED)
    assert "Conflict" in reasons(bring(study, other), rejected=True)
    assert text(study) == "\n".join(FINAL)


@pytest.mark.parametrize("together", [True, False])
def test_the_procedure_may_change_before_the_report_is_signed(study, together):
    versions = [PRELIMINARY, oru("F", DAY_2, *FINAL, exam="CT2")]
    for content in ["".join(versions)] if together else versions:
        assert not bring(study, content).rejected
    assert text(study) == "\n".join(FINAL)


def test_a_report_stored_without_marks_goes_by_its_status(study):
    bring(study, PRELIMINARY)
    study.reports.update(marks=None)
    assert bring(study, SIGNED).replaced == 1


def test_signing_the_same_text_is_remembered(study):
    bring(study, oru("P", DAY_1, *FINAL))
    batch = bring(study, SIGNED)
    assert (batch.unchanged, batch.warned, study.reports.get().metadata["status"]) == (1, 1, "final")
    assert bring(study, oru("P", DAY_3, *DRAFT)).rejected == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 1, 0)], ids=str)
def test_an_addendum_that_comes_alone_is_added_once(study, order):
    versions = [SIGNED, oru("A", DAY_3, ("CT&ADT", "", "Stable since 2019.", "F"))]
    for number in order:
        bring(study, versions[number])
    assert text(study) == "\n".join(FINAL) + "\n\nADDENDUM:\nStable since 2019."


LINES = (
    ("CT&GDT", "1", "FINDINGS: The heart is normal."),
    ("CT&GDT", "2", "A 7 mm nodule."),
    ("CT&GDT", "3", "No effusion."),
    ("CT&IMP", "1", "Right nodule."),
    ("CT&IMP", "2", "No change."),
)


WHOLE = (
    "FINDINGS: The heart is normal.\nA 7 mm nodule.\nNo effusion.\n\nIMPRESSION:\nRight nodule.\nNo change."
)


@pytest.mark.parametrize("together", [True, False], ids=["one import", "two"])
@pytest.mark.parametrize(
    ("resent", "old", "new"),
    [
        ([("CT&GDT", "2", "A 9 mm nodule.")], "7 mm", "9 mm"),
        ([("CT&IMP", "1", "Left nodule.")], "Right", "Left"),
        ([("CT&IMP", "2", "It has grown.")], "No change.", "It has grown."),
        ([("CT&GDT", "2", "", "D")], "A 7 mm nodule.\n", ""),
        ([("CT&IMP", "1", "", "D")], "Right nodule.\n", ""),
        (
            [("CT&IMP", "2", "No change."), ("CT&IMP", "3", "CT in a year.")],
            "change.",
            "change.\nCT in a year.",
        ),
        (
            [LINES[0], LINES[1], LINES[3]],
            WHOLE,
            WHOLE.replace("\nNo effusion.", "").replace("\nNo change.", ""),
        ),
    ],
    ids=["finding", "first conclusion", "second", "deleted", "deleted first", "added", "whole but shorter"],
)
def test_a_correction_changes_only_the_observations_that_it_resends(study, together, resent, old, new):
    messages = [oru("F", DAY_2, *LINES), oru("C", DAY_3, *resent)]
    bring_all(study, messages, together)
    assert text(study) == WHOLE.replace(old, new)
    assert bring(study, messages[1]).unchanged == 1


@pytest.mark.parametrize(
    "message",
    [oru("X", DAY_3, (*LINES[0], "D")), oru("C", DAY_3, *((*line, "D") for line in LINES))],
    ids=["cancelled", "all deleted"],
)
def test_a_report_that_is_withdrawn_whole_stays_out(study, message):
    batch = bring(study, oru("F", DAY_2, *LINES) + message)
    assert ("cancelled, deleted" in reasons(batch, rejected=True), study.reports.count()) == (True, 0)


def test_where_observations_have_no_names_a_correction_replaces_its_sections(study):
    bring_all(study, [SIGNED, oru("C", DAY_3, CORRECTED[1])], together=False)
    assert text(study) == "\n".join(CORRECTED)


@pytest.mark.parametrize("together", [True, False], ids=["one import", "three"])
@pytest.mark.parametrize("accession", ["", "A1"])
def test_documents_that_replace_each_other_are_one_report(study, together, accession):
    messages = [
        mdm("T02", DAY_1, "D1", "First.", accession=accession),
        mdm("T10", DAY_2, "D2", "Second.", "D1", accession),
        mdm("T10", DAY_3, "D3", "Third.", "D2", accession),
    ]
    bring_all(study, messages, together)
    assert (study.reports.get().identifier, text(study)) == (accession or "D1", "Third.")


def test_a_document_that_is_obsolete_does_not_withdraw_its_replacement(study):
    obsolete = mdm("T04", DAY_3, "D1", "First.", availability="OB")
    bring(study, mdm("T10", DAY_2, "D2", "Second.", "D1") + obsolete)
    assert text(study) == "Second."


@pytest.mark.parametrize(
    ("first", "second", "options", "wins"),
    [
        (("Preliminary", "2024-03-01"), ("Final", "2024-03-01"), {}, True),
        (("Final", "2024-03-01"), ("Amended", "2024-03-01"), {}, True),
        (("Final", "2024-03-01"), ("Preliminary", "2024-03-02"), {"repeats": "latest"}, False),
        (("Final", "2024-03-01"), ("Final", "2024-03-02"), {}, False),
        (("Final", "2024-03-01"), ("Final", "2024-03-02"), {"repeats": "latest"}, True),
        (("", "2024-03-01"), ("", "2024-03-02"), {"repeats": "latest"}, True),
        (("", "2024-03-01 09:00"), ("", "2024-03-01 10:00"), {"repeats": "latest"}, True),
        (("", "2024-03-01"), ("", "2024-03-01"), {"repeats": "latest"}, False),
        (("Preliminary", "2024-03-01"), ("Final", "2024-03-02"), {"repeats": "first"}, False),
    ],
)
def test_rows_of_tables_are_versions_too(study, first, second, options, wins):
    bring(study, table(first[0], "Old.", first[1]), "a.csv")
    batch = bring(study, table(second[0], "New.", second[1]), "b.csv", **options)
    assert (text(study)[-4:], batch.replaced, batch.rejected) == (("New.", 1, 0) if wins else ("Old.", 0, 1))


def random_history(rng):
    """A report's messages in the order of their sending, each as a status and its observations."""

    def whole(number):
        return [(code, part, f"{line} v{number}.") for code, part, line in LINES]

    kinds = (
        ["draft"] * rng.randint(0, 1)
        + ["final"]
        + rng.choices(["whole", "part", "addendum"], k=rng.randint(1, 3))
    )
    for number, kind in enumerate(kinds):
        yield {
            "draft": ("P", whole(number)),
            "final": ("F", whole(number)),
            "whole": ("C", whole(number)),
            "part": ("C", [rng.choice(whole(number))]),
            "addendum": ("A", [("CT&ADT", "", f"Note {number}.", "F")]),
        }[kind]


def test_messages_give_one_text_whether_they_come_together_or_one_by_one_in_any_order(study):
    rng, imports_in_turn = random.Random(11), [[] for _ in range(10)]
    for case in range(30):
        history = list(enumerate(random_history(rng), 1))
        together = [(0, each) for each in history]
        twice_mixed = enumerate(rng.sample(history * 2, 2 * len(history)))
        for way, arrivals in {"together": together, "apart": twice_mixed}.items():
            for turn, (day, (status, observations)) in arrivals:
                imports_in_turn[turn].append(
                    oru(status, f"2024030{day}", *observations, accession=f"{way}{case}")
                )
    for messages in filter(None, imports_in_turn):
        bring(study, "".join(messages))
    texts = dict(study.reports.values_list("identifier", "text"))
    assert [texts[f"apart{case}"] for case in range(30)] == [texts[f"together{case}"] for case in range(30)]


def test_an_addendum_is_added_even_if_it_repeats_the_words_before_it(study):
    bring(
        study,
        oru("F", DAY_1, "No nodule.")
        + addendum(DAY_2, "No nodule <4 mm.")
        + addendum(DAY_3, "No nodule >4 mm."),
    )
    assert text(study) == "No nodule.\n\nADDENDUM:\nNo nodule <4 mm.\n\nADDENDUM:\nNo nodule >4 mm."


def test_an_addendum_after_a_cancellation_builds_on_the_report(study):
    bring_all(
        study, [oru("F", DAY_1, *FINAL), oru("X", DAY_2, "Cancelled."), addendum(DAY_3, "Stable.")], False
    )
    assert text(study) == "\n".join(FINAL) + "\n\nADDENDUM:\nStable."


def test_a_deleted_observation_can_come_back(study):
    changes = [oru("C", DAY_2, ("CT&IMP", "1", "", "D")), oru("C", DAY_3, ("CT&IMP", "1", "Left nodule."))]
    bring_all(study, [oru("F", DAY_1, *LINES), *changes], False)
    assert text(study) == WHOLE.replace("Right", "Left")


def test_links_that_come_with_a_later_version_follow_it(study):
    bring(study, PRELIMINARY)
    links = {"id": "A1", "text": text(study), "annotations": [{"annotator": "a", "links": [[0, 1]]}]}
    sources = [bytes_source("a.jsonl", json.dumps(links).encode()), bytes_source("b.hl7", SIGNED.encode())]
    store_records(study=study, records=read_sources(sources, Reading()))
    assert study.references.get().answer == [[1, 2]]


def fhir(status, issued, words):
    accession = {"type": {"coding": [{"code": "ACSN"}]}, "value": "A1"}
    fields = {"status": status, "issued": issued, "identifier": [accession], "conclusion": words}
    return json.dumps({"resourceType": "DiagnosticReport", "code": {"text": "CT"}, **fields}).encode()


def dicom(flag, day, words):
    content = item("Finding", TextValue=words)
    return report(content, AccessionNumber="A1", VerificationFlag=flag, ContentDate=day, ContentTime="1015")


def cda(number, words):
    body = f"<section><title>Findings</title><text>{words}</text></section>"
    return (
        f'<ClinicalDocument xmlns="urn:hl7-org:v3"><id root="1.2" extension="D{number}"/>'
        f'<effectiveTime value="20240301"/><setId root="1.2" extension="S1"/><versionNumber value="{number}"/>'
        f"<component><structuredBody><component>{body}</component></structuredBody></component></ClinicalDocument>"
    ).encode()


@pytest.mark.parametrize("turn", [1, -1], ids=["in order", "the later first"])
@pytest.mark.parametrize(
    ("name", "versions"),
    [
        (
            "r.json",
            [
                fhir("preliminary", "2024-03-01T10:00:00Z", "Old."),
                fhir("final", "2024-03-01T10:00:00Z", "New."),
            ],
        ),
        (
            "r.json",
            [
                fhir("final", "2024-03-01T10:00:00+02:00", "Old."),
                fhir("final", "2024-03-01T09:00:00Z", "New."),
            ],
        ),
        ("r.dcm", [dicom("UNVERIFIED", "20240301", "Old."), dicom("VERIFIED", "20240301", "New.")]),
        ("r.dcm", [dicom("VERIFIED", "20240301", "Old."), dicom("VERIFIED", "20240302", "New.")]),
        ("r.xml", [cda(1, "Old."), cda(2, "New.")]),
    ],
    ids=["FHIR status", "FHIR time", "DICOM status", "DICOM time", "CDA number"],
)
def test_the_later_version_wins_across_imports_in_every_format(study, name, versions, turn):
    for content in versions[::turn]:
        store_records(study=study, records=read_sources([bytes_source(name, content)], Reading()))
    assert text(study).endswith("New.")
