"""The order in which a PDF's text is read, and what is left in its margins."""

import io
import random
import re

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.formats.documents.pdfs import changed, drawn, lines_of, put, text_of, width
from tests.formats.in_memory import as_pdf, read

FINDINGS = [
    "The heart is normal in size and the lungs",
    "are well expanded. There is no pleural",
    "effusion on either side of the chest. A 7",
    "mm nodule lies in the left upper lobe.",
]
IMPRESSION = ["A small nodule in the left upper lobe, for", "which a further scan is advised."]
FOUND, CONCLUDED = " ".join(FINDINGS), " ".join(IMPRESSION)


def in_any_order(*blocks):
    """The same page drawn block by block, line by line, and at random. A block is x, y and its lines."""
    lines = [(x, y - 14 * place, text) for x, y, *texts in blocks for place, text in enumerate(texts)]
    orders = (
        lines,
        sorted(lines, key=lambda line: (-line[1], line[0])),
        random.Random(0).sample(lines, len(lines)),
    )
    first, *others = (lines_of(drawn([put(*line) for line in order])) for order in orders)
    assert others == [first, first]
    return first


def flowed(*story):
    SimpleDocTemplate(file := io.BytesIO()).build(list(story))
    return file.getvalue()


def test_labels_in_a_column_stay_with_their_text():
    assert in_any_order(
        (60, 740, "CLINICAL", "HISTORY:"),
        (60, 700, "FINDINGS:"),
        (60, 644, "IMPRESSION:"),
        (170, 740, "Cough."),
        (170, 700, *FINDINGS),
        (170, 644, *IMPRESSION),
    ) == ["CLINICAL HISTORY: Cough.", f"FINDINGS: {FOUND}", f"IMPRESSION: {CONCLUDED}"]


@pytest.mark.parametrize("offset", [0, 6])
def test_two_columns_are_read_one_after_the_other(offset):
    assert in_any_order(
        (200, 740, "Radiograph of the chest in two views"),
        (60, 700, "FINDINGS:", *FINDINGS[:3]),
        (310, 700 - offset, FINDINGS[3], "IMPRESSION:", *IMPRESSION),
    ) == ["Radiograph of the chest in two views", "FINDINGS:", FOUND, "IMPRESSION:", CONCLUDED]


def test_a_section_under_two_columns_comes_after_both():
    assert in_any_order(
        (60, 700, "Right breast", "There is no mass.", "The skin is normal."),
        (310, 700, "Left breast", "There is a 9 mm cyst.", "The skin is thickened."),
        (60, 640, "IMPRESSION:", "Left cyst."),
    )[2:] == [
        "The skin is normal.",
        "Left breast",
        "There is a 9 mm cyst.",
        "The skin is thickened.",
        "IMPRESSION:",
        "Left cyst.",
    ]


@pytest.mark.parametrize(("bar_x", "report_x"), [(40, 200), (420, 60)])
def test_a_side_bar_stays_out_of_the_report(bar_x, report_x):
    bar = ["Our doctors", "Dr A. Example", "Dr B. Sample", "Opening hours", "Monday to Friday"]
    report = ["FINDINGS:", *FINDINGS, "IMPRESSION:", *IMPRESSION]
    expected = [*bar, "FINDINGS:", FOUND, "IMPRESSION:", CONCLUDED]
    assert in_any_order((bar_x, 700, *bar), (report_x, 700, *report)) == expected


def test_a_table_is_read_by_rows():
    assert in_any_order(
        (60, 700, "Lesion", "Liver", "Left kidney"),
        (200, 700, "Now", "9 mm", "14 mm"),
        (300, 700, "Before", "7 mm", "15 mm"),
    ) == ["Lesion\tNow\tBefore", "Liver\t9 mm\t7 mm", "Left kidney\t14 mm\t15 mm"]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("grid", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black")]], ids=["open", "ruled"])
def test_cells_of_several_lines(align, grid):
    rows = [
        ["History", Paragraph("Cough.")],
        ["Findings", Paragraph(FOUND)],
        ["Impression", Paragraph(CONCLUDED)],
    ]
    table = Table(rows, [90, 200], style=[("VALIGN", (0, 0), (-1, -1), align), *grid])
    assert lines_of(flowed(table)) == ["History: Cough.", f"Findings: {FOUND}", f"Impression: {CONCLUDED}"]


@pytest.mark.parametrize("indent", [0, 200, 305])
def test_justified_paragraphs_come_back_whole(indent):
    style = ParagraphStyle("body", fontSize=12, leading=15, alignment=4, rightIndent=indent, spaceAfter=12)
    paragraphs = [
        f"{FOUND} {CONCLUDED}",
        "Unveränderte Stellung bei komplexer Unterschenkelfraktur nach Osteosynthese.",
    ]
    assert text_of(flowed(*(Paragraph(text, style) for text in paragraphs))) == "\n\n".join(paragraphs)


def test_cells_that_stand_a_mere_space_apart():
    rows = [
        ["Technique", Paragraph("Two views.")],
        ["Findings", Paragraph(FOUND)],
        ["Impression", Paragraph(CONCLUDED)],
    ]
    table = Table(
        rows, [58, 200], style=[("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
    )
    assert lines_of(flowed(table)) == [
        "Technique: Two views.",
        f"Findings: {FOUND}",
        f"Impression: {CONCLUDED}",
    ]


def test_words_drawn_one_by_one_in_any_order():
    words = [
        put(60 + 6 * word.start(), 700 - 12 * place, word[0], font="Courier", size=10)
        for place, line in enumerate(FINDINGS)
        for word in re.finditer(r"\S+", line)
    ]
    assert text_of(drawn(random.Random(0).sample(words, len(words)))) == FOUND


def test_drawn_bullets_part_the_items():
    dots = [lambda canvas, y=y: canvas.circle(52, y + 3, 2, fill=True) for y in (700, 686)]
    assert lines_of(drawn([*dots, put(60, 700, "small cyst", "no effusion")])) == [
        "• small cyst",
        "• no effusion",
    ]


def test_list_items_keep_their_markers_and_their_own_lines():
    page = [put(60, 700, "1.", "", "2."), put(85, 700, *IMPRESSION, "No effusion")]
    assert lines_of(drawn(page)) == [f"1. {CONCLUDED}", "2. No effusion"]


@pytest.mark.parametrize(
    ("above", "below", "expected"),
    [
        ("No pleural effu-", "sion.", "No pleural effusion."),
        ("No pneumo-", "thorax.", "No pneumothorax."),
        ("It is ill-", "defined.", "It is ill-defined."),
        ("On T2-", "weighted images.", "On T2-weighted images."),
        ("Keine Leber-", "und Milzläsion.", "Keine Leber- und Milzläsion."),
        (
            "Lésion fronto-pariétale et temporo-",
            "occipitale.",
            "Lésion fronto-pariétale et temporo-occipitale.",
        ),
    ],
)
def test_a_word_divided_at_the_end_of_a_line_or_a_page(above, below, expected):
    assert text_of(as_pdf([above, below])) == text_of(as_pdf([above], [below])) == expected


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page(angle):
    data = drawn([put(60, 700, "FINDINGS:", *FINDINGS)])
    assert lines_of(changed(data, lambda writer: writer.pages[0].rotate(angle))) == ["FINDINGS:", FOUND]


def test_text_along_the_edge_is_left_out():
    result = read(
        "a.pdf", drawn([put(60, 700, *FINDINGS), lambda canvas: canvas.rotate(90), put(600, -20, "Form 12")])
    )
    assert result.only.text == FOUND
    assert result.warns("along the edge")


def over_two_pages(first, second):
    return drawn([put(60, 740, "FINDINGS:", *FINDINGS[:2]), *first], [put(60, 740, *FINDINGS[2:]), *second])


@pytest.mark.parametrize(
    "furniture",
    [
        lambda page: [put(60, 800, "Northtown Imaging", "Report of an examination")],
        lambda page: [put(60, 800, "Northtown Imaging"), put(500, 800, f"Seite {page} von 2")],
        lambda page: [put(60, 40, f"Printed 01/02/2024 10:5{page} - Page {page}/2")],
        lambda page: [put(290, 40, f"- {page} -")],
        lambda page: [put(290, 40, str(page))],
        lambda page: [
            put(60, 800, "Example Hospital, Breast Unit, 1 Main St."),
            put(60, 40, "Signed by Dr Example."),
        ],
        lambda page: [put(60, 50, "This report is confidential.", f"Pagina {page} di 2")],
        lambda page: [put(60, 40, "Please discuss this result with your doctor.", size=8)],
        lambda page: [put(60, 800, "Testperson, Ann", "Chest - Page 2")] * (page - 1),
        lambda page: [
            put(60, 770, "FINDINGS (continued)") if page == 2 else put(60, 60, "Continued on next page")
        ],
    ],
)
def test_running_headers_and_footers_are_left_out(furniture):
    assert lines_of(over_two_pages(furniture(1), furniture(2))) == ["FINDINGS:", FOUND]


def test_a_header_that_is_seen_only_once_is_left_out_with_a_warning():
    result = read("a.pdf", over_two_pages([], [put(60, 800, "Testperson, Ann  MRN 000123")]))
    assert result.only.text == f"FINDINGS:\n{FOUND}"
    assert result.warns("running header on page 2")


def test_a_single_page_loses_its_number_and_keeps_its_title():
    page = [
        put(60, 800, "CT CHEST"),
        put(480, 800, "Page 1 of 1"),
        put(60, 740, *FINDINGS),
        put(60, 40, "Page 1 of 1"),
    ]
    assert lines_of(drawn(page)) == ["CT CHEST", FOUND]


@pytest.mark.parametrize(
    "line",
    [
        "IMPRESSION:",
        "No pleural effusion.",
        "No pleural effusion",
        "The liver and the spleen have smooth contours.",
        "BI-RADS 2",
    ],
)
@pytest.mark.parametrize("y", [800, 54])
def test_content_that_repeats_at_the_edge_stays(line, y):
    pages = [
        [put(60, y, line), put(60, 740, f"Lesion {page} is stable."), put(60, 40, f"Page {page}")]
        for page in (1, 2)
    ]
    assert lines_of(drawn(*pages)).count(line) == 2


def test_a_header_gives_the_indication_once():
    header = [put(60, 800, "Example Hospital", "Indication: Cough")]
    assert lines_of(over_two_pages(header, header)) == ["Indication: Cough", "FINDINGS:", FOUND]


@pytest.mark.parametrize("footer", ["Imaging Centre, 12 High Street, Leeds", "Klinikum Nord, Radiologie"])
def test_the_address_at_the_foot_of_a_single_page_is_no_conclusion(footer):
    result = read("a.pdf", drawn([put(60, 740, "IMPRESSION:", *IMPRESSION), put(60, 40, footer)]))
    assert result.only.text == f"IMPRESSION:\n{CONCLUDED}"
    assert result.warns("footer on page 1")


def test_a_row_of_section_headers_is_read_down_its_columns():
    headers = [put(60, 740, "Findings"), put(330, 740, "Impression")]
    page = [*headers, put(60, 715, *FINDINGS), put(330, 715, *IMPRESSION)]
    assert lines_of(drawn(page)) == ["Findings", FOUND, "Impression", CONCLUDED]


def test_cells_as_narrow_as_their_labels_are_told_apart():
    rows = [(740, "Findings", "A cyst lies in the liver."), (725, "Impression", "It is a simple cyst.")]
    page = [
        draw for y, label, text in rows for draw in (put(115 - width(label), y, label), put(118, y, text))
    ]
    assert lines_of(drawn(page)) == [f"{label}: {text}" for _, label, text in rows]


def test_a_header_in_a_narrow_column_does_not_wrap():
    page = [put(60, 740, "Findings", "A cyst lies", "in the liver.", "Impression", "Simple cyst.")]
    assert lines_of(drawn(page)) == ["Findings", "A cyst lies in the liver.", "Impression", "Simple cyst."]


def test_a_bold_header_needs_no_colon():
    page = [put(60, 740, "Impression", font="Helvetica-Bold"), put(123, 740, "Simple cyst.")]
    assert lines_of(drawn(page)) == ["Impression: Simple cyst."]


def test_headers_centred_over_close_columns():
    edge = 66 + max(map(width, FINDINGS))
    page = [
        put(140, 740, "Findings"),
        put(edge + 70, 740, "Impression"),
        put(60, 725, *FINDINGS),
        put(edge, 718, *IMPRESSION),
    ]
    assert text_of(drawn(page)).replace(":", "").split() == f"Findings {FOUND} Impression {CONCLUDED}".split()


def test_the_last_row_of_the_longer_section_stays_in_it():
    rows = [("Findings", "Impression"), ("A cyst.", "Benign."), ("A scar.", "No change."), ("No fluid.", "")]
    page = [
        put(x, 740 - 24 * at, text)
        for at, row in enumerate(rows)
        for x, text in zip((60, 330), row, strict=True)
    ]
    text = text_of(drawn(page))
    assert text.index("No fluid.") < text.index("Impression")
