import pytest

from annotator.formats.answer_cells import question_for, read_answer, written
from classifier.errors import InputError
from classifier.questions import Question

FINDING = Question("Effusion", "yes_no")
PRESENCE = Question("Edema", "presence")
BIRADS = Question("BI-RADS", "ordinal", ("0", "1", "2", "3", "4A", "4B", "4C", "5", "6"))
WORDED = Question("Assessment", "ordinal", ("1 - negative", "2 - benign", "3 - probably benign"))
DENSITY = Question("Breast density", "ordinal", ("a", "b", "c", "d"))
SIDE = Question("Side", "one", ("Left", "Right", "Both sides", "NA"))
RESULT = Question("Result", "one", ("negative", "indeterminate", "positive"))
LINES = Question("Lines", "several", ("PICC", "Drain, chest", "Tube"))
SIZE = Question("Size", "number", unit="mm")
DELAY = Question("Delay", "number", unit="months")


def test_cells_are_read_as_people_write_them():
    cases = [
        (
            FINDING,
            "yes",
            ["1", "1.0", "1,0", " TRUE ", "Sì", "sí", "oui", "Ja", "WAHR", "present", "x", True, 1],
        ),
        (FINDING, "no", ["0", "0.0", "No", "non", "nein", "FAUX", "assente", "ausente", "neg.", False, 0]),
        (FINDING, None, ["", " ", "NA", "n/a", "NaN", None]),
        (PRESENCE, "present", ["1.0", "yes", "vorhanden"]),
        (PRESENCE, "absent", ["0", "absente"]),
        (PRESENCE, "uncertain", ["-1", "-1.0", "−1", -1, "?", "dudoso", "fraglich"]),
        (BIRADS, "4A", ["4a", "4 A", "BI-RADS 4a", "BIRADS4A", "4a: low suspicion"]),
        (BIRADS, "3", ["3.0", 3, "BI-RADS 3", "Bi-Rads: III", "Kategorie 3", "3 (probably benign)"]),
        (WORDED, "2 - benign", ["2", "BI-RADS 2"]),
        (DENSITY, "c", ["C", "ACR c", "type C"]),
        (SIDE, "Both sides", ["both_sides", "BOTH  SIDES"]),
        (SIDE, "NA", ["NA", "na"]),
        (RESULT, "positive", ["positivo"]),
        (
            LINES,
            ["PICC", "Tube"],
            ["tube|picc", "PICC; Tube", "PICC, Tube", "['PICC', 'Tube']", ["Tube", "PICC"]],
        ),
        (LINES, ["Drain, chest", "Tube"], ["Drain, chest; Tube", ["Drain, chest", "Tube"]]),
        (LINES, [], ["none", "keine", "[]", []]),
        (SIZE, 12.5, ["12.5", "12,5", "12,5 mm", "1,25cm", 12.5]),
        (SIZE, 1250.5, ["1,250.5", "1.250,5", "1\xa0250,5 mm"]),
        (SIZE, -1, ["-1"]),
        (DELAY, 12, ["12 mesi", "1 year"]),
    ]
    for question, expected, cells in cases:
        assert [read_answer(question, cell) for cell in cells] == [expected] * len(cells), cells
        assert expected is None or read_answer(question, written(expected)) == expected


def test_what_is_in_doubt_is_not_guessed():
    cases = {
        FINDING: ["-1", "uncertain", "2", "-", "0.7", "yes?", "1.000"],
        BIRADS: ["4", "7", "3-4", "3/4", "3 or 4a", "<3", "not 3", "3.5"],
        WORDED: ["2a"],
        RESULT: ["1"],
        LINES: ["PICC; Stent", ";"],
        SIZE: ["1,234", "3 x 4", "<5", "5 ml", "3-4 mm", "1e99", True],
        DELAY: ["6 weeks"],
    }
    for question, cells in cases.items():
        for cell in cells:
            with pytest.raises(InputError):
                pytest.fail(f"{cell!r} was read as {read_answer(question, cell)!r}")


def test_blank_and_uncertain_count_as_the_user_says():
    blanks = [read_answer(each, "", blank="absent") for each in (FINDING, PRESENCE, LINES, BIRADS, SIZE)]
    assert blanks == ["no", "absent", [], None, None]
    assert read_answer(FINDING, "n/a", blank="absent") is None
    assert read_answer(FINDING, "-1", uncertain="no") == "no"
    assert read_answer(PRESENCE, "-1", uncertain="no") == "uncertain"


def test_a_new_question_is_of_the_kind_that_its_cells_show():
    cases = [
        (["1", "0", "", "yse"], Question("Q", "yes_no")),
        (["1.0", "-1.0", ""], Question("Q", "presence")),
        (["BI-RADS 1", "4a", "2", "5"], Question("Q", "ordinal", ("1", "2", "3", "4A", "5"))),
        (["0", "1", "2"], Question("Q", "ordinal", ("0", "1", "2"))),
        (["12 mm", "3,5 mm"], Question("Q", "number", unit="mm")),
        (["right", "left", "Left"], Question("Q", "one", ("left", "right"))),
        (["tube; drain", "tube", "none"], Question("Q", "several", ("drain", "tube"))),
    ]
    assert [question_for("Q", cells) for cells, _ in cases] == [question for _, question in cases]
