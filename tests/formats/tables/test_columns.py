import json
from pathlib import Path

import pytest

from annotator.formats.columns import looks_identifying
from annotator.formats.field_labels import Identity, identity_of
from tests.formats.in_memory import as_csv, as_zip, read

CASES = Path(__file__).parents[1] / "cases"
TEXT = "Cecily Hornbeam, 700123, 2 January 1950. Small cyst."
MASKED = "XXXXXX XXXXXXXX, XXXXXX, X XXXXXXX XXXX. Small cyst."


def row(cells, **options):
    return read("a.csv", as_csv([cells.keys(), cells.values()]), **options)


def case(name, **options):
    return read(name, (CASES / name).read_bytes(), **options)


@pytest.mark.parametrize(
    ("identity", "labels"),
    [
        (
            Identity.NAME,
            "Cognome e nome;Nom et prénom;Name of patient;Name, Vorname;Last, First;Patient (name);PAT_LAST_NM;"
            "PATIENTNAME;patientLastName;Patient's name;Nombre y apellidos;Primer apellido;Apellido1;Nominativo;"
            "Nom patronymique;Name des/der Patient*in;"
            "Nom de naissance;Name des Patienten;Patientenname;Vor- und Nachname;fname;Nome del paziente",
        ),
        (
            Identity.PERHAPS_NAME,
            "Pt;Patient;Paziente;Name;Nom;Last;Patient/in;Identité du patient;Generalità",
        ),
        (
            Identity.BIRTH_DATE,
            "DOB;D.O.B.;dateofbirth;birth_datetime;PatientBirthDate;Data di nascita;Nato il;F. nacimiento;"
            "Date de naissance;Né(e) le;Geb.-Datum;Geburtsdatum;DOB (dd/mm/yyyy)",
        ),
        (
            Identity.PATIENT_NUMBER,
            "Patient MRN;person_id;PAT_MRN_ID;PatientID;Patient #;Medical Record No.;NHS number;Pat.-Nr.;"
            "Nº historia clínica;N° dossier;Codice paziente;subject_id;person_source_value",
        ),
        (
            Identity.OTHER_NUMBER,
            "SSN;PAT_ENC_CSN_ID;Codice fiscale;Home phone;Versichertennummer;Insurance number",
        ),
        (Identity.OTHER, "Address;Zip code;E-mail;Place of birth;Patient address line 1;postal_code"),
    ],
)
def test_labels_are_known_by_their_words(identity, labels):
    assert [label for label in labels.split(";") if identity_of(label) is not identity] == []


def test_what_only_resembles_an_identifying_label_is_none():
    labels = (
        "Exam name;Procedure name;File name;PROC_NAME;Patient sex;Patient age;Patient status;PAT_CLASS_C_NAME;"
        "Pathology name;Radiologist name;Referring physician last name;Nom du médecin;Nome esame;provider_id;"
        "Nombre de lésions;Hospital name;Hospital ID;Record ID;Birth weight;Subject;note_source_value;Code;"
        "Accession number;Last exam;Family history;Line;Patient history;Patient type"
    )
    assert list(filter(looks_identifying, labels.split(";"))) == []


def test_every_name_column_is_pointed_out_or_dropped():
    assert len(case("csv-name-columns.csv").warnings) == 8
    record = case("csv-name-columns.csv", drop_identifying=True).only
    assert record.metadata == {}
    assert record.text.startswith("XXXXXX XXXXXXXX is a 74-year-old.\nFINDINGS: Okapi9 nodule")


@pytest.mark.parametrize(
    ("file", "wanted"),
    [("csv-omop.csv", ("1", "2024-03-01", "55")), ("csv-mpower.csv", ("A1", "2024-03-21", "700123"))],
)
def test_known_exports_need_no_options(file, wanted):
    record = case(file).only
    assert (record.id, str(record.date), record.patient) == wanted
    assert record.text.startswith("FINDINGS: A 7 mm nodule lies in the left upper lobe.")


@pytest.mark.parametrize(
    "table",
    [
        "note_id,person_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,note_title,note_text,"
        "encoding_concept_id,language_concept_id,provider_id,visit_occurrence_id,visit_detail_id,note_source_value,"
        "note_event_id,note_event_field_concept_id\n"
        "7,55,2024-03-01,,32817,36716164,CT chest,A 55 mm cyst.,32678,4180186,3,4,5,RAD,6,0",
        "note_id,subject_id,hadm_id,note_type,note_seq,charttime,storetime,text\n"
        "7,55,2,RR,14,2024-03-01 21:19:00,2024-03-02 08:00:00,A 55 mm cyst.",
        "ORDER_PROC_ID,PAT_ENC_CSN_ID,PAT_MRN_ID,BIRTH_DATE,ORDERING_DATE,FINALIZING_DTTM,END_EXAM_DTTM,PROC_NAME,NARRATIVE\n"
        "7,9,55,1950-01-02,2024-02-01,2024-03-02 08:00,2024-03-01 21:19,CT CHEST,A 55 mm cyst.",
        "id,Patient,Report date,Scan time,Date of prior exam,Date of the scan,text\n"
        "7,55,2024-03-02,12 s,2020-01-01,2024-03-01,A 55 mm cyst.",
    ],
    ids=["OMOP", "MIMIC", "Clarity", "worklist"],
)
def test_whole_tables_of_other_systems(table):
    record = read("a.csv", table).only
    assert (record.id, record.patient, str(record.date)) == ("7", "55", "2024-03-01")
    assert (record.text, record.language, record.annotations) == ("A 55 mm cyst.", "", [])


@pytest.mark.parametrize(
    "column", ["Birth date", "Data di nascita", "Date of death", "Admission date", "Last exam date"]
)
def test_another_events_date_is_not_the_reports(column):
    assert row({column: "1950-01-02", "text": "Clear."}).only.date is None


def test_copies_of_columns_that_are_not_kept_are_masked_and_that_is_said_once():
    rows = [["Last name", "First name", "MRN", "DOB", "Remark", "text"]]
    rows += [["HORNBEAM", "CECILY", "0700123", "01/02/1950", "Call Hornbeam", TEXT]] * 2
    result = read("a.csv", as_csv(rows), drop_identifying=True, columns={"Last name": "mask"})
    assert [(record.text, record.metadata["Remark"]) for record in result.records] == [
        (MASKED, "Call XXXXXXXX")
    ] * 2
    assert sum("were masked" in warning.reason for warning in result.warnings) == 1


def test_a_name_that_serves_as_the_patients_number_is_masked_as_a_name():
    record = row(
        {"Patient name": "Hornbeam, Cecily", "text": "Told Cecily."}, columns={"Patient name": "patient"}
    ).only
    assert record.text == "Told XXXXXX."


def test_an_index_names_the_patients_of_its_documents():
    members = {"a.txt": "Told Cecily.", "index.csv": "file,Patient name\na.txt,Cecily Hornbeam"}
    assert (
        read("a.zip", as_zip(members), index="index.csv", drop_identifying=True).only.text == "Told XXXXXX."
    )


def test_a_column_that_is_kept_leaves_the_text_alone():
    cells = {"Patient name": "Hornbeam, Cecily", "MRN": "700123", "text": TEXT}
    result = row(cells, drop_identifying=True, columns={"Patient name": "metadata", "MRN": "metadata"})
    assert (result.only.text, result.only.metadata["Patient name"]) == (TEXT, "Hornbeam, Cecily")
    assert not result.warns("were masked")


@pytest.mark.parametrize("name", ["CT thorax abdomen", "Thorax Abdomen", "thorax.txt"])
def test_a_bare_name_column_may_name_the_examination(name):
    text = "CT Thorax Abdomen. Clear."
    assert row({"Name": name, "text": text}, drop_identifying=True).only.text == text


def test_an_identifier_that_holds_the_patients_number_is_pointed_out():
    assert row({"note_id": "10000032-RR-14", "subject_id": "10000032", "text": "Clear."}).warns(
        "identifiers hold"
    )


@pytest.mark.parametrize(
    "known",
    [
        {"patientName": "Cecily Hornbeam", "mrn": 700123, "birthDate": "1950-01-02"},
        {"patient": {"id": 700123, "name": {"first": "Cecily", "last": "Hornbeam"}, "dob": "1950-01-02"}},
        {
            "subject": {
                "id": "700123",
                "name": [{"family": "Hornbeam", "given": ["Cecily"]}],
                "born": "1950-01-02",
            }
        },
        {"order": {"patient": {"mrn": "700123", "name": "Hornbeam^Cecily", "dob": "19500102"}}},
        {"mrn": "700123", "metadata": {"patient_name": "Cecily Hornbeam", "dob": "1950-01-02"}},
    ],
)
def test_a_json_records_patient_is_known_at_any_depth(known):
    content = json.dumps({"text": TEXT, "exam": {"name": "Cyst study"}, **known})
    record = read("a.json", content, drop_identifying=True).only
    assert (record.text, record.patient, record.metadata["exam"]) == (
        MASKED,
        "700123",
        {"name": "Cyst study"},
    )
    assert "Hornbeam" not in str(record.metadata)
    kept = read("a.json", content)
    assert kept.warns("looks identifying")
    assert "Hornbeam" in kept.only.text


def test_an_export_keeps_its_text():
    record = {
        "text": TEXT,
        "metadata": {"Patient name": "Hornbeam"},
        "sentences": [],
        "sections": [],
        "annotations": [],
    }
    assert read("a.jsonl", json.dumps(record), drop_identifying=True).only.text == TEXT
    cells = {
        "reference_code": "",
        "reference_source": "",
        "model_code": "",
        "Patient name": "Hornbeam",
        "text": TEXT,
    }
    assert row(cells, drop_identifying=True).only.text == TEXT


def test_the_codes_that_an_export_worked_out_are_nobodys_answers():
    cells = {"reference_code": "05.311", "reference_source": "single", "model_code": "05.32"}
    record = row(cells | {"text": TEXT}).only
    assert not record.annotations
    assert record.metadata == cells
    assert len(row({"reference_code": "05.311", "model_code": "05.32", "text": TEXT}).only.annotations) == 2
