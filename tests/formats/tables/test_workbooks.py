from pathlib import Path

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill

from annotator.formats.sources import path_sources
from tests.formats.in_memory import as_xlsx, read, read_all

CASES = Path(__file__).parents[1] / "cases"


def test_a_formula_without_a_stored_value_is_pointed_out():
    result = read_all(path_sources([CASES / "xlsx-formula-uncached.xlsx"]))
    assert result.only.text == "FINDINGS: A nodule."
    assert result.warns("The formula in C2 has no stored value")
    assert "no stored value" in read("a.xlsx", as_xlsx([["text"], ["Clear."], ["=A2"]])).refusal


def test_strict_open_xml_with_a_hidden_row():
    result = read_all(path_sources([CASES / "xlsx-strict.xlsx"]))
    assert list(result.texts) == ["a1", "a2"]
    assert result.warns("row 3: The row is hidden")


def test_rich_text_is_read_as_shown():
    text = CellRichText(
        "There is ",
        TextBlock(InlineFont(strike=True), "no "),
        "a 50 ",
        TextBlock(InlineFont(rFont="Symbol"), "m"),
        "m cyst, 10",
        TextBlock(InlineFont(vertAlign="superscript"), "-3"),
    )
    result = read("a.xlsx", as_xlsx([["text"], [text]]))
    assert result.only.text == "There is a 50 µm cyst, 10⁻³"
    assert result.warns("row 2: Struck-out text was left out")


def test_struck_out_cells_and_rows():
    def strike(book):
        for address in ("C2", "A3", "B3"):
            book.active[address].font = Font(strike=True)

    result = read(
        "a.xlsx", as_xlsx([["id", "findings", "impression"], ["a", "Cyst.", "Mass."], ["b", "Old."]], strike)
    )
    assert result.texts == {"a": "FINDINGS: Cyst."}
    assert "row 3: The whole row is struck out" in result.refusal


def test_a_hidden_column_gives_its_identifier_but_not_its_text():
    def hide(book):
        for letter in "AC":
            book.active.column_dimensions[letter].hidden = True

    result = read("a.xlsx", as_xlsx([["id", "findings", "impression"], ["a", "Cyst.", "Draft."]], hide))
    assert result.texts == {"a": "FINDINGS: Cyst."}
    assert result.warns('"id" was read like the others. The hidden column "impression" was left out')


@pytest.mark.parametrize(
    ("number", "pattern", "shown"),
    [
        (0.07, "0%", "7%"),
        (4, '0.0" mm"', "4.0 mm"),
        (4.25, r"\<0\ \m\m", "<4.25 mm"),
        (12345, r"00\-0000", "01-2345"),
        (1234.5, "#,##0.00", "1234.5"),
        (1e20, "General", "100000000000000000000"),
    ],
)
def test_a_number_keeps_its_unit_and_is_never_rounded(number, pattern, shown):
    def format(book):
        book.active["B2"].number_format = pattern

    assert (
        read("a.xlsx", as_xlsx([["text", "size"], ["Cyst.", number]], format)).only.metadata["size"] == shown
    )


def test_white_words_among_others_are_hidden_unless_the_cell_is_filled():
    def style(book):
        book.active["A1"].font = Font(color="FFFFFF")
        book.active["A3"].fill = PatternFill("solid", fgColor="3366CC")

    text = CellRichText("There is ", TextBlock(InlineFont(color="FFFFFF"), "no "), "cyst.")
    result = read("a.xlsx", as_xlsx([["text"], [text], [text]], style))
    assert list(result.texts.values()) == ["There is cyst.", "There is no cyst."]
    assert result.warns("row 2: Hidden text was left out")
