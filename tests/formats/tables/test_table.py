import codecs
import datetime
import io
import zipfile

import pytest
from openpyxl.xml.constants import SHARED_STRINGS

from annotator.formats.tables.table import read_table
from classifier.errors import InputError
from tests.formats.in_memory import TEXT, as_csv, as_xlsx, as_zip, read

ROWS = [["id", "text"], ["00123", TEXT], ["00124", "Normal study."]]
WANTED = {"00123": TEXT, "00124": "Normal study."}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_separator_and_line_end(separator, ending):
    result = read("a.csv", as_csv(ROWS, delimiter=separator, lineterminator=ending))
    assert (result.texts, result.warnings) == (WANTED, [])


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_need_no_option_and_give_no_warning(encoding):
    result = read("a.csv", as_csv(ROWS).encode(encoding))
    assert (result.texts, result.warnings) == (WANTED, [])


@pytest.mark.parametrize("encoding", ["mac-roman", "cp850"])
def test_a_guessed_encoding_is_named(encoding):
    text = "Lésion à côté du ménisque, très étendue. Größe unverändert."
    result = read("a.csv", f'id,text\n1,"{text}"\n'.encode(encoding))
    assert result.only.text == text
    assert result.warns("was taken to be")


@pytest.mark.parametrize(
    "text", ["RÉSUMÉ\xa0: côté droit", "„groß“ für", "5 cm †", "café", "3 × 4 cm², 37 °C ± 1"]
)
def test_short_windows_1252_is_not_taken_for_anything_else(text):
    assert read("a.txt", text.encode("cp1252")).only.text == text


def test_a_chosen_encoding_is_used():
    assert (
        read("a.csv", "text\nЛёгкие чистые".encode("cp1251"), encoding="cp1251").only.text == "Лёгкие чистые"
    )
    assert "not valid utf-8" in read("a.csv", b"text\ncaf\xe9", encoding="utf-8").refusal
    assert "not a known encoding" in read("a.csv", b"text\na", encoding="rot13").refusal


def test_an_accent_in_the_last_row_of_a_large_file_decides_the_encoding():
    content = "id,text\n" + "".join(f"{n},{'Clear lungs. ' * 100}\n" for n in range(900)) + "last,Lésion\n"
    assert read("a.csv", content.encode("cp1252")).texts["last"] == "Lésion"


def test_files_joined_from_two_encodings_keep_both_and_warn():
    result = read("a.csv", "id,text\n1,Lésion\n".encode() + "2,Größe\n".encode("cp1252"))
    assert result.texts == {"1": "Lésion", "2": "Größe"}
    assert result.warns("mixes UTF-8")


@pytest.mark.parametrize(
    "above",
    ["Radiology export\n\n", "Report,\n,\n", "Date:,1 May 2024\nPrinted by,RIS\n", "sep=,\n", "# a; b; c\n"],
)
def test_titles_above_the_header(above):
    assert read("a.csv", above + as_csv(ROWS)).texts == WANTED


def test_empty_rows_and_repeated_headers_are_passed_over_and_rows_keep_their_numbers():
    content = (
        as_csv([ROWS[0], ROWS[1], [], ["", " "]]).encode() + codecs.BOM_UTF8 + as_csv(ROWS[::2]).encode()
    )
    result = read("a.csv", content)
    assert result.texts == WANTED
    assert [record.where for record in result.records] == ["a.csv, row 2", "a.csv, row 6"]


def test_a_very_long_cell():
    assert len(read("a.csv", as_csv([["text"], ["No mass, no cyst. " * 10_000]])).only.text) == 180_000


def test_one_column_keeps_its_unquoted_commas():
    assert read("a.csv", "text\nNo mass, no cyst; fine.\n").only.text == "No mass, no cyst; fine."


@pytest.mark.parametrize(
    "content",
    [
        'id, text\n1, "a ""b"", c"\n',
        'id,text\n1,"a \\"b\\", c"\n',
        'id\ttext\n1\ta "b", c\n',
        'id,text\n="1","a ""b"", c"',
    ],
)
def test_other_ways_of_quoting(content):
    assert read("a.csv", content).texts == {"1": 'a "b", c'}


def test_an_unquoted_cell_may_start_with_a_quoted_word():
    assert read("a.tsv", 'id\ttext\n1\t"Ground glass" opacity\n').only.text == '"Ground glass" opacity'


def test_an_unclosed_quote_swallows_no_other_row():
    result = read("a.csv", 'id,text\n1,"First\n2,Second\n3,"Third, quoted"\n')
    assert result.texts == {"2": "Second", "3": "Third, quoted"}
    assert "a.csv, row 2: A quotation mark is not closed" in result.refusal


def test_a_row_with_too_many_cells_is_rejected_not_cut():
    result = read("a.csv", "id,text\n1,No mass, but a cyst\n2,Fine\n")
    assert result.texts == {"2": "Fine"}
    assert "3 cells but the header has 2" in result.refusal


def test_unquoted_line_breaks_do_not_pass_unnoticed():
    assert "line breaks" in read("a.csv", "id,text\n1,FINDINGS: a\nIMPRESSION: b\n").refusal
    assert read("a.csv", "id,text\n1,FINDINGS: a\nIMPRESSION: b, c\n").warns("looks like text")


def test_a_table_without_a_header_keeps_its_first_row():
    result = read(
        "a.csv", "1,The lungs are clear and the heart is normal\n2,There is a small effusion on the left\n"
    )
    assert len(result.records) == 2


def test_unicode_text_from_a_spreadsheet_is_a_table():
    assert read("a.txt", as_csv(ROWS, delimiter="\t").encode("utf-16")).texts == WANTED


def test_a_workbook_reads_as_its_csv_does():
    result = read("a.xlsx", as_xlsx([["Export"], [], *ROWS]))
    assert (result.texts, result.warnings) == (WANTED, [])


def test_numbers_in_a_workbook_are_read_as_shown_with_a_warning():
    def formats(book):
        book.active["A2"].number_format, book.active["B2"].number_format = "00000", "00.000"

    rows = [
        ["id", "code", "date", "text"],
        [123, 5.31, datetime.datetime(2024, 3, 1), "a"],
        [7, 60.2, None, "b"],
    ]
    result = read("a.xlsx", as_xlsx(rows, formats))
    assert [(r.id, r.annotations[0].code) for r in result.records] == [("00123", "05.310"), ("7", "60.2")]
    assert result.records[0].date == datetime.date(2024, 3, 1)
    assert result.warns('holds "code" as numbers')


def test_shared_strings_as_excel_writes_them_in_a_sheet_that_misstates_its_size():
    with zipfile.ZipFile(io.BytesIO(as_xlsx([]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    strings = (
        "<si><t>text</t></si><si><r><t>Größe_x000D_\n</t></r><r><t>stable.</t></r><rPh><t>no</t></rPh></si>"
    )
    rows = "".join(f'<row r="{n + 1}"><c r="A{n + 1}" t="s"><v>{n}</v></c></row>' for n in range(2))
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    parts["xl/sharedStrings.xml"] = f"<sst {space}>{strings}</sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet {space}><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>'
    )
    assert read("a.xlsx", as_zip(parts)).only.text == "Größe\r\nstable."


def test_every_sheet_is_read_or_named():
    def more(book):
        for title, rows in {"2025": [["id", "report"], ["9", "Later."]], "Legend": [["a", "b"]]}.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)

    result = read("a.xlsx", as_xlsx(ROWS, more))
    assert result.texts == {**WANTED, "9": "Later."}
    assert result.warns("sheet Legend: The sheet was left out")


def test_reading_any_table_as_text():
    table = read_table(io.BytesIO(b"Our index\ncode;title;title\n05;Nipple\n"), "s.csv", known="code".__eq__)
    assert table.header == ["code", "title", "title (3)"]
    assert [row.cells for row in table.rows] == [["05", "Nipple", ""]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"\xd0\xcf\x11\xe0", "Save it as xlsx"), (b"PK\x03\x04x", "damaged")],
)
def test_an_unreadable_table_is_named_with_its_cause(content, cause):
    with pytest.raises(InputError, match=f"s.xlsx: .*{cause}"):
        read_table(io.BytesIO(content), "s.xlsx")
