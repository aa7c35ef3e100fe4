import re

import pytest

from annotator.formats.privacy import Patient, identifying_text, mask_text, without_identity_lines
from tests.work import growth


def with_and_without_masks(marked):
    """The text, and the same with what stands in «guillemets» masked."""
    masked = re.sub("«(.*?)»", lambda part: re.sub(r"[\w\u0300-\u036f]", "X", part[1]), marked, flags=re.S)
    return re.sub("[«»]", "", marked), masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Patient: EXAMPLE, Testa DOB: 01/02/1950", "Patient: XXXXXXX, XXXXX DOB: XX/XX/XXXX"),
        ("MRN: 0077123\nClear.", "MRN: XXXXXXX\nClear."),
        ("Told Mrs. Example today.", "Told Mrs. XXXXXXX today."),
        ("Paziente nata il 2.1.1950.", "Paziente nata il X.X.XXXX."),
        ("Call (555) 555-0100 or a@example.org.", "Call (XXX) XXX-XXXX or X@XXXXXXX.XXX."),
    ],
)
def test_masks_keep_the_length_and_leave_nothing_to_warn_of(text, masked):
    assert identifying_text(text)
    assert mask_text(text) == masked
    assert not identifying_text(masked)


@pytest.mark.parametrize(
    "text",
    [
        "Patient: 45-year-old with cough.",
        "MR Brain of 01/02/2024: 12 x 10-15 mm at L4-5.",
        "The patient is stable.",
        "Patient: Supine\nPatient: Male, 45\nPatient: Known COPD\nPaziente: Portatrice di pacemaker",
        "Exam name: Chest\nPosition of the patient: Oblique\nReferring physician name: Example",
        "Patient name:\nFINDINGS: Clear.",
        "Patient name:\nFindings\nClear.",
        "Name:\nCT CHEST",
        "Patient name:\tFINDINGS: Clear.",
        "Name\tSize\nLiver\t15 cm",
        "Name | Value\nEjection Fraction | 55",
        "Nombre: 3\nFirst: Unenhanced",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    "marked",
    [
        "Patient name: «Ottoline Exampleton»\nFINDINGS: «Exampleton» lay still. «Ottoline»'s liver is normal.",
        "Patient name\t«Exampleton, Ottoline»\tDOB\t«01/02/1950»\nMRN\t«77123»\tSex\tF\nSee «0077123».",
        "| Patient name | «Ottoline Exampleton» |\n| Patient ID | «A-77123» |\n| Exam | CT |",
        "Patient name\tMRN\tDate of birth\tExam\n«Ottoline Exampleton»\t«77123»\t«1 Feb 1950»\tCT chest",
        "Name | Sex | DOB\n---|---|---\n«Ottoline Exampleton» | F | «01/02/1950»\nFINDINGS | Clear",
        "Patient name\tWard\tSex\tDOB\n«Ottoline Exampleton»\tF\t«01/02/1950»",
        "Patient name: Date of birth\n«Ottoline Exampleton»: «01/02/1950»",
        "Patient name:\n«Ottoline Exampleton»\nFINDINGS: Clear.",
        "PATIENT NAME:   «EXAMPLETON, OTTOLINE B».     MRN:   «77 123 456»     AGE: 74",
        "Patient name: «ottoline exampleton»",
        "Patient: Mrs. «Ottoline Exampleton» Date of birth: «Feb 1, 1950» Clinical history: Cough.",
        "Patient: «Ottoline Exampleton» FINDINGS: Clear.",
        "Patient: «Ottoline Exampleton» CT chest",
        "Patient: «Ottoline Exampleton» Small effusion.",
        "Patient: «Carl Small»\nFINDINGS: Small effusion. «Small» was told.",
        "Exam: CT Patient: «Ottoline Exampleton»",
        "Patient name - «Hand, Eva»",
        "Sig. «Ottavio Esempio» Reperti: nodulo.",
        "Last name: «EXAMPLETON» First name: «OTTOLINE»",
        "Cognome e nome\t«Esempio Ottavia»\tData di nascita\t«1 febbraio 1950»\nReperti: Nodulo.",
        "Nombre y apellidos: «Eva de la Muestra»\nNº de historia clínica: «77123»\nQuiste de la mama.",
        "Nom et prénom\xa0: «D’EXEMPLE Jean-Éloi»\nNé(e) le : «1er février 1950»\nIPP : «77123»",
        "Name, Vorname\tGeb.-Datum\tPat.-Nr.\n«von Muster, Jörg»\t«01.02.1950»\t«77123»\nBefund: «Muster» kam.",
        "Patientin: «Erika Musterfrau», geb. «01.02.1950»\nBeurteilung: Zyste.",
    ],
)
def test_labelled_values_and_their_copies_are_masked_and_what_follows_survives(marked):
    text, masked = with_and_without_masks(marked)
    assert "a name" in identifying_text(text)
    assert mask_text(text) == masked
    assert not identifying_text(masked)


def test_a_generated_narrative_loses_the_lines_about_its_patient():
    text = "Subject: Example\nDate of birth\t1950-02-01\nExam name: CT\nBirth history: Preterm."
    assert without_identity_lines(text) == "Exam name: CT\nBirth history: Preterm."


@pytest.mark.parametrize(
    "piece", ["Name: Ab ", "de ", "A. ", "White ", "0", " ", "1 ", "Name\t", "DOB\n", "Mr "]
)
def test_work_grows_in_step_with_repetition(piece):
    def mask(times):
        text = piece * times + " de White 77123"
        assert len(mask_text(Patient([["de White", "A"]], ["077123"]).mask(text))) == len(text)

    assert growth(mask, 100) < 6
