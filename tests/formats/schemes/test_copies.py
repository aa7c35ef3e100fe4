"""Copies of an invented index, in the shapes that people keep. Every one must give the same two trees."""

import io
from itertools import permutations

import docx
import openpyxl
import pytest

from annotator.formats.tables.scheme_file import read_scheme, scheme_reading
from classifier.errors import InputError
from tests.formats.documents.pdfs import drawn, put

AREAS = {"0": "Breast", "6": "Lung"}
ANATOMY = {"00": "Whole gland", "05": "Nipple", "051": "Areola", "60": "Both lungs", "61": "Upper lobe"}
PATHOLOGY = {
    "01": "Nothing wrong",
    "03": "Growth",
    "031": "Harmless growth",
    "0311": "Fibroadenoma",
    "61": "Nothing wrong",
    "62": "Infection",
    "620": "Infection of any kind",
    "621": "Pneumonia",
}
TREES = {"anatomy": AREAS | ANATOMY, "pathology": AREAS | PATHOLOGY}


def within(nodes, area):
    return [(node, title) for node, title in nodes.items() if node[0] == area]


def titles(scheme):
    return {
        axis: {node: scheme.title(axis, node) for node in scheme.nodes(axis) if scheme.title(axis, node)}
        for axis in scheme.axes
    }


def read(content, name="index.txt", **options):
    return scheme_reading(
        io.BytesIO(content.encode() if isinstance(content, str) else content), name, **options
    )


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


def by_area(heading, anatomy, pathology, between=([], [])):
    rows = []
    for area, title in AREAS.items():
        rows += [heading(area, title), between[0], *(anatomy(*each) for each in within(ANATOMY, area))]
        rows += [between[1], *(pathology(*each) for each in within(PATHOLOGY, area))]
    return [row for row in rows if row]


def pair(code, title):
    return [code, title]


def dotted(node, title):
    return [f".{node[1:]}", title]


def numbered(code, title):
    return [int(code), title]


def in_order(nodes):
    return sorted((AREAS | nodes).items())


def side_by_side(left, right):
    left, right = list(left), list(right)
    rows = range(max(len(left), len(right)))
    return [
        [*(left[n] if n < len(left) else ["", ""]), "", *(right[n] if n < len(right) else [])] for n in rows
    ]


def with_path(nodes):
    listed = AREAS | nodes
    return [
        [f"{node[:depth]} {listed[node[:depth]]}" for depth in range(1, len(node) + 1)]
        for node in sorted(nodes)
    ]


HEADINGS = (["Anatomy"], ["Pathology"])
SHEETS = {
    "dots under an area": {"Index": [["Code", "Title"], *by_area(pair, pair, dotted)]},
    "no header": {"Index": by_area(pair, pair, dotted)},
    "one cell": {"Index": [[" ".join(row)] for row in by_area(pair, pair, dotted, HEADINGS)]},
    "one cell with dashes": {
        "Index": [["Code"], *([" - ".join(row)] for row in by_area(pair, pair, dotted))]
    },
    "title first": {"Index": [["Title", "Code"], *(row[::-1] for row in by_area(pair, pair, dotted))]},
    "area before the dot": {
        "Index": [
            ["Code", "Title"],
            *by_area(pair, pair, lambda node, title: [f"{node[0]}.{node[1:]}", title]),
        ]
    },
    "areas by name": {"Index": by_area(lambda area, title: [title], pair, dotted, HEADINGS)},
    "no dots": {"Index": by_area(pair, pair, lambda node, title: [node[1:], title], HEADINGS)},
    "all numbers": {
        "Index": by_area(numbered, numbered, lambda node, title: [float(f".{node[1:]}"), title], HEADINGS)
    },
    "numbers with no headings": {
        "Index": by_area(numbered, numbered, lambda node, title: [float(f"{node[0]}.{node[1:]}"), title])
    },
    "two sheets": {
        "Anatomie": [["Code", "Titel"], *in_order(ANATOMY)],
        "Pathologie": [["Code", "Titel"], *in_order(PATHOLOGY)],
    },
    "two sheets of numbers": {
        "Anatomia": [["Codice", "Descrizione"], *(numbered(*each) for each in in_order(ANATOMY))],
        "Patologia": [["Codice", "Descrizione"], *(numbered(*each) for each in in_order(PATHOLOGY))],
    },
    "two sheets with dots": {
        "Anatomy": in_order(ANATOMY),
        "Pathology": by_area(pair, lambda *each: [], dotted),
    },
    "a sheet for each area": {
        f"{area} {title}": [*within(ANATOMY, area), *(dotted(*each) for each in within(PATHOLOGY, area))]
        for area, title in AREAS.items()
    },
    "two blocks": {"Index": [["ANATOMY"], *in_order(ANATOMY), [], ["PATHOLOGY"], *in_order(PATHOLOGY)]},
    "blocks side by side": {
        "Index": [
            ["Anatomy", "", "", "Pathology"],
            ["Code", "Title", "", "Code", "Title"],
            *side_by_side(in_order(ANATOMY), in_order(PATHOLOGY)),
        ]
    },
    "side by side with titles first": {
        "Index": [
            ["Anatomy", "", "", "Pathology"],
            *side_by_side(*([each[::-1] for each in in_order(nodes)] for nodes in (ANATOMY, PATHOLOGY))),
        ]
    },
    "side by side under each area": {
        "Index": [
            ["Anatomy code", "Anatomy title", "", "Pathology code", "Pathology title"],
            *(
                row
                for area, title in AREAS.items()
                for row in [
                    [area, title],
                    *side_by_side(within(ANATOMY, area), (dotted(*each) for each in within(PATHOLOGY, area))),
                ]
            ),
        ]
    },
    "a staircase": {
        axis: [[*[""] * (len(node) - 1), f"{node} {title}"] for node, title in sorted(nodes.items())]
        for axis, nodes in TREES.items()
    },
    "whole paths": {
        "Anatomy": [["Level 1", "Level 2", "Level 3"], *with_path(ANATOMY)],
        "Pathology": [["Level 1", "Level 2", "Level 3", "Level 4"], *with_path(PATHOLOGY)],
    },
    "a digit to a column": {
        axis: [[*map(int, node), *[""] * (4 - len(node)), title] for node, title in sorted(nodes.items())]
        for axis, nodes in TREES.items()
    },
    "an axis column of numbers": {
        "Index": [
            ["axis", "code", "title"],
            *(
                [axis, int(node), title]
                for axis, nodes in TREES.items()
                for node, title in sorted(nodes.items())
            ),
        ]
    },
    "an area column": {
        "Index": [
            ["No", "Area", "Axis", "Code", "Title"],
            *([n, AREAS[node[0]], "anatomy", node, ANATOMY[node]] for n, node in enumerate(ANATOMY)),
            *([9, AREAS[node[0]], "pathology", *dotted(node, title)] for node, title in PATHOLOGY.items()),
        ]
    },
}


@pytest.mark.parametrize("shape", SHEETS)
def test_a_workbook_of_any_shape_gives_the_same_trees(shape):
    reading = read(workbook(**SHEETS[shape]), "index.xlsx")
    assert (titles(reading.scheme), list(reading.unread)) == (TREES, [])


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("shape", [shape for shape, sheets in SHEETS.items() if len(sheets) == 1])
def test_so_does_a_sheet_that_was_saved_as_text(shape, separator):
    rows = SHEETS[shape]["Index"]
    width = max(map(len, rows))
    lines = [separator.join(map(str, [*row, *[""] * (width - len(row))])) for row in rows]
    reading = read("\r\n".join(lines), "index.txt" if separator == "\t" else "index.csv")
    assert (titles(reading.scheme), list(reading.unread)) == (TREES, [])


@pytest.mark.parametrize(
    "rows",
    [
        [row[1:] for row in SHEETS["an area column"]["Index"]],
        [["Code", "Title", "Level"], *([*row, len(row[0])] for row in by_area(pair, pair, dotted))],
    ],
    ids=["areas", "depths"],
)
def test_named_columns_may_stand_in_any_order(rows):
    for order in permutations(range(len(rows[0]))):
        text = "\n".join(",".join(str(row[column]) for column in order) for row in rows)
        assert titles(read(text, "index.csv").scheme) == TREES, order


def test_zeros_that_were_put_back_are_told():
    (warning,) = read(workbook(**SHEETS["all numbers"]), "index.xlsx").warnings
    assert "put back" in warning


PRINTED = """\
Our Departmental Index

0. BREAST
  {anatomy}
    00. Whole gland
    05. Nipple
        {includes}: the ducts behind it,
        and the skin
      051. Areola
  {pathology}
    .1 Nothing wrong
    .3 Growth ({see} 0.7)
      .31 Harmless
          growth
                    - 1 -
Our Departmental Index
        .311 ........ Fibro-
             adenoma

6. LUNG
  {anatomy}
    60 Both lungs
    61 Upper lobe
  {pathology}
    .1 Nothing wrong
3   Our Departmental Index
    .2 Infection
      {excludes}: tuberculosis, {see}
        .23 below
      .20 Infection of
        any kind
      .21 Pneumonia

Ask the office for the rest
"""
WORDS = [
    ("ANATOMICAL FIELD", "PATHOLOGICAL FIELD", "Includes", "Excludes", "see"),
    ("Anatomie", "Pathologie", "Inkl.", "Exkl.", "siehe"),
    ("Codes anatomiques", "Codes pathologiques", "Comprend", "À l'exclusion de", "voir"),
    ("Campo anatomico:", "Campo patologico:", "Include", "Esclude", "vedi"),
    ("A. Anatomía", "B. Patología", "Incluye", "Excluye", "véase"),
]


def printed(words=WORDS[0]):
    return PRINTED.format(
        **dict(zip(("anatomy", "pathology", "includes", "excludes", "see"), words, strict=True))
    )


def as_capitals(trees):
    return {axis: nodes | {"0": "BREAST", "6": "LUNG"} for axis, nodes in trees.items()}


@pytest.mark.parametrize("words", WORDS)
def test_printed_text_is_read_and_every_other_line_is_accounted_for(words):
    reading = read(printed(words))
    assert titles(reading.scheme) == as_capitals(TREES)
    assert [(line.where, line.text) for line in reading.unread] == [
        ("Line 34", "Ask the office for the rest")
    ]
    assert sorted(int(line.where.split()[1]) for line in reading.notes) == [1, 7, 8, 12, 15, 16, 26, 28, 29]


def test_pasting_may_lose_the_indents():
    reading = read("\n".join(line.strip() for line in printed().splitlines()))
    assert titles(reading.scheme) == as_capitals(TREES)


def test_a_word_file_with_paragraphs_and_tables():
    document, file = docx.Document(), io.BytesIO()
    for area, title in AREAS.items():
        document.add_heading(f"Area {area}: {title}")
        document.add_heading("Anatomy", 2)
        for node, name in within(ANATOMY, area):
            document.add_paragraph(f"{node}\t{name}")
        document.add_heading("Pathology", 2)
        table = document.add_table(0, 2)
        for row in [["Code", "Title"], *(dotted(*each) for each in within(PATHOLOGY, area))]:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    document.save(file)
    reading = read(file.getvalue(), "index.docx")
    assert (titles(reading.scheme), list(reading.unread)) == (TREES, [])


LINES = [" ".join(row) for row in by_area(pair, pair, dotted, HEADINGS)]


@pytest.mark.parametrize("cut", range(4, 14))
def test_text_in_two_columns_is_read_down_each(cut):
    left, right = LINES[:cut], LINES[cut : 2 * cut]
    page = [f"{one:32}{other}" for one, other in zip(left, right + [""] * cut, strict=False)]
    reading = read("\n".join([*page, "Page 1 of 2", *LINES[2 * cut :]]))
    assert (titles(reading.scheme), list(reading.unread)) == (TREES, [])


def test_a_pdf_in_two_columns_with_running_heads():
    def page(number, left, right):
        return [
            put(200, 800, "Our Departmental Index"),
            put(60, 760, *left),
            put(320, 757, *right),
            put(300, 40, number),
        ]

    reading = read(
        drawn(page("11", LINES[:5], LINES[5:10]), page("12", LINES[10:15], LINES[15:])), "index.pdf"
    )
    assert (titles(reading.scheme), list(reading.unread)) == (TREES, [])
    assert [line.text for line in reading.notes if line.text.isdigit()] == ["11", "12"]


def test_codes_after_dotted_leaders():
    rows = by_area(pair, pair, dotted, HEADINGS)
    text = "\n".join(f"{row[1]} {'.' * 12} {row[0]}" if row[1:] else row[0] for row in rows)
    assert titles(read(text.replace("Infection of any", "Infection of\nany")).scheme) == TREES


def test_a_pathology_under_no_area_is_in_all_of_them():
    reading = read("Anatomy\n05 Nipple\n60 Both lungs\nPathology\n.3 Growth\n")
    assert {reading.scheme.title("pathology", f"{area}3") for area in "0123456789"} == {"Growth"}
    assert "all ten" in reading.warnings[0]


def test_a_second_title_for_a_code_is_reported_with_the_first():
    scheme, (remark,) = read_scheme(io.BytesIO(b"0 Breast\n05 Nipple\n05 Teat\n.3 Growth\n"), "index.txt")
    assert scheme.title("anatomy", "05") == "Nipple"
    assert remark == 'Line 3: "05 Teat" was left out. The code already has the title "Nipple" (Line 2).'


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("A. Chest\n  C1 Infection\n    C1.1 Lobar\n    C1.10 Other\nB. Belly\n  D1 Stone\n", "ours.txt"),
        (
            "Chapter,Chapter title,Group,Group title,Code,Title\nA,Chest,C1,Infection,C1.1,Lobar\n"
            "A,Chest,C1,Infection,C1.10,Other\nB,Belly,D1,Stone,,\n",
            "ours.csv",
        ),
    ],
)
def test_another_scheme_makes_one_tree_by_its_indents(content, name):
    scheme = read(content, name).scheme
    assert [scheme.path("code", code) for code in ("C1.10", "D1")] == [["A", "C1", "C1.10"], ["B", "D1"]]
    assert scheme.title("code", "C1") == "Infection"


def test_a_report_is_no_scheme():
    with pytest.raises(InputError, match="Is this the right file"):
        read("FINDINGS:\nThe lungs are clear.\nNo effusion.\nNormal heart.\nIMPRESSION:\n1. Normal chest.\n")
