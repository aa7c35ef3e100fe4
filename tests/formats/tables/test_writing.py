import csv
import io

import numpy as np
import openpyxl
import pytest

from annotator.formats.tables import writing
from annotator.formats.tables.table import read_table

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1"]


@pytest.mark.parametrize("text", FORMULAS)
def test_csv_guards_text_that_starts_like_a_formula_but_not_numbers(text):
    content = writing.csv_bytes([[text, -0.5, None, float("nan"), "é"]]).decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(content))) == [f"'{text}", "-0.5", "", "", "é"]


def test_xlsx_holds_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, "05.310", "#N/A"]
    content = writing.xlsx_bytes({"a/b": [["=head"], [*texts, np.float64(0.5)]], "Second": [["x"]]})
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert book.sheetnames == ["a b", "Second"]
    assert book.active["A1"].data_type == "s"
    assert [(cell.value, cell.data_type) for cell in book.active[2]] == [
        *((t, "s") for t in texts),
        (0.5, "n"),
    ]


def test_control_characters_survive_xlsx():
    text = "a\r\nb\x0c_x0041_"
    table = read_table(io.BytesIO(writing.xlsx_bytes({"a": [["text"], [text]]})), "a.xlsx")
    assert [row.cells for row in table.rows] == [[text]]


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    book = openpyxl.load_workbook(io.BytesIO(writing.xlsx_bytes({"Pairs": [["n"], [1], [2], [3]]})))
    assert [list(sheet.values) for sheet in book] == [[("n",), (1,), (2,)], [("n",), (3,)]]
