"""A form from a file: as people write one, twice over, and over questions that have answers."""

import io
import json
from dataclasses import replace

import pytest
from django.core.management import call_command

from annotator.formats.tables.form_file import form_rows, read_form
from annotator.formats.tables.writing import csv_bytes, xlsx_bytes
from annotator.models import Study
from annotator.tasks.questions.form.actions import bring_form, store_form
from annotator.tasks.questions.form.queries import form_of
from classifier.errors import InputError
from classifier.questions import Form, Question
from tests.factories import answer

EFFUSION = Question("Effusion", "presence", terms=("pleural fluid", "épanchement"), prompt="Either side.")
GRADE = Question("Grade", "ordinal", ("-1", "0", "+1"))
SIZE = Question("Size", "number", unit="mm", retired=True)
FORM = Form((EFFUSION, GRADE, SIZE))


def read(text):
    return read_form(io.BytesIO(text.encode()), "form.csv")


@pytest.mark.parametrize("write", [csv_bytes, lambda rows: xlsx_bytes({"Questions": rows})])
def test_a_download_reads_back_as_the_same_form(write):
    reading = read_form(io.BytesIO(write(form_rows(FORM))), "form")
    assert (reading.form, reading.warnings) == (FORM, [])


def test_a_form_is_read_as_people_type_one():
    reading = read(
        "Unsere Fragen\n\nFrage;Typ;Optionen;Autor\n Erguss\u00a0links ;Ja/Nein;yes|no;AB\n;;;\n"
        "Grad;Ordinal; 1 | 2 |3|;AB\nGröße;Zahl;mm;AB\n"
    )
    assert list(reading.form) == [
        Question("Erguss links", "yes_no"),
        Question("Grad", "ordinal", ("1", "2", "3")),
        Question("Größe", "number", unit="mm"),
    ]
    assert reading.warnings == [
        '"mm" was read as the unit of "Größe".',
        "These columns were not read: Autor.",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,text\n1,Clear lungs.\n", "needs the columns name and kind. This one has: id, text"),
        ("name,kind\n", "no questions"),
        ("name,kind\nA,yes_no\nB,essay\n", 'row 3: The question "B" has the kind "essay"'),
        ("name,kind\nA,yes_no\na,number\n", 'row 3: Two questions are named "a"'),
        ("name,kind\n,yes_no\n", "row 2: The question has no name"),
        ('name,kind,options\nSide,one,"left, right"\n', r'row 2: .* Part its options by "\|"'),
        ("name,kind,options\nSide,one,left,right\n", "row 2: The row has 4 cells"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row(text, said):
    with pytest.raises(InputError, match=said):
        read(text)


def test_a_file_never_drops_or_alters_an_answered_question(study, reader, reports):
    store_form(study=study, form=FORM)
    answer(reader, reports[0], answers={"Effusion": "absent"})

    for row in ("Effusion,yes_no", "effusion,presence"):
        with pytest.raises(InputError, match='"Effusion" has been answered'):
            bring_form(study=study, reading=read(f"name,kind\n{row}\n"))
    assert form_of(study) == FORM

    stay, go = bring_form(study=study, reading=read("name,kind\nNodule,yes_no\nSize,number\n"))
    assert "have answers: Effusion." in stay
    assert "they go: Grade." in go
    assert list(form_of(study)) == [Question("Nodule", "yes_no"), SIZE, EFFUSION]


def test_adding_a_file_keeps_every_question_in_its_place(study):
    store_form(study=study, form=FORM)
    reading = read("name,kind,terms\nNodule,yes_no,\nEffusion,presence,fluid\n")
    assert bring_form(study=study, reading=reading, adding=True) == []
    changed = replace(EFFUSION, terms=("fluid",))
    assert list(form_of(study)) == [changed, GRADE, SIZE, Question("Nodule", "yes_no")]


def test_the_command_gives_the_form_and_the_same_file_again_changes_nothing(db, tmp_path):
    (tmp_path / "form.csv").write_bytes(csv_bytes(form_rows(FORM)))
    (tmp_path / "reports.csv").write_text("id,text\n1,FINDINGS: No effusion. IMPRESSION: Normal.\n")
    arguments = ["chest", tmp_path / "reports.csv", "--questions", tmp_path / "form.csv", "--json"]
    for imported in (1, 0):
        call_command("import_reports", *arguments, stdout=(out := io.StringIO()))
        result = json.loads(out.getvalue())
        assert (result["imported"], result["warnings"]) == (imported, [])
    study = Study.objects.get()
    assert form_of(study) == FORM
    assert study.events.filter(kind__startswith="form.").count() == 1
