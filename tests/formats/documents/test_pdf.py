"""Opening a PDF, and which of its characters are stored."""

import logging
import random
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.generic import BooleanObject

from annotator.formats import limits
from annotator.formats.documents.pdf import pdf_text
from classifier.errors import InputError
from tests.formats.documents.pdfs import (
    HELVETICA,
    changed,
    drawn,
    lines_of,
    pdf_object,
    put,
    text_of,
    width,
    written,
)
from tests.formats.in_memory import as_pdf, read

CASES = Path(__file__).parents[1] / "cases"
CHEST = [
    "FINDINGS:",
    "The heart is normal in size. There is no pleural effusion on either side.",
    "IMPRESSION:",
    "Normal chest.",
]
CLEAR = "BT /F 11 Tf 60 700 Td (The lungs are clear.) Tj ET "
IMAGE = {"/Subtype": "/Image", "/Width": 1, "/Height": 1, "/BitsPerComponent": 8, "stream": "\xff"}
SCAN = "q 595 0 0 842 0 0 cm /I Do Q "
# The word "no" in the sentence below.
NO = 60 + width("There is "), 60 + width("There is no")


def sentence(before="", after="", over=""):
    return f"BT /F 11 Tf 60 700 Td (There is ) Tj {before} (no) Tj {after} ( effusion.) Tj ET {over}"


def over_no(kind, **entries):
    return {"/Annots": [{"/Subtype": kind, "/Rect": [NO[0], 697, NO[1], 710], **entries}]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "drawn-out-of-order",
            [
                "FINDINGS:",
                "A 7 mm nodule lies in the left upper lobe.",
                "IMPRESSION:",
                "Left upper lobe nodule.",
            ],
        ),
        ("page-header", CHEST),
        ("aes-no-password", CHEST),
        ("form-fields", ["FINDINGS:", "A 7 mm nodule.", "IMPRESSION:", "Nodule."]),
    ],
)
def test_the_cases(name, expected):
    assert lines_of((CASES / f"pdf-{name}.pdf").read_bytes()) == expected


def test_pages_in_order_and_a_scanned_one_is_pointed_out():
    result = read("a.pdf", as_pdf(["FINDINGS: Lésion.", "Stable."], [], ["IMPRESSION: Cyst."]))
    assert result.only.text == "FINDINGS: Lésion.\nStable.\nIMPRESSION: Cyst."
    assert result.warns("page 2")
    assert "may be a scan" in read("a.pdf", as_pdf([])).refusal


@pytest.mark.parametrize("content", [SCAN + "3 Tr " + CLEAR, CLEAR + SCAN], ids=["over", "under"])
def test_the_recognised_text_of_a_scan_is_read(content):
    assert text_of(written(content, resources={"/XObject": {"/I": IMAGE}})) == "The lungs are clear."


def test_a_scan_with_only_a_typed_line_is_pointed_out():
    assert read("a.pdf", written(SCAN + CLEAR, resources={"/XObject": {"/I": IMAGE}})).warns("may be a scan")


@pytest.mark.parametrize("algorithm", ["RC4-40", "RC4-128", "AES-128", "AES-256-R5", "AES-256"])
def test_encryption_stands_in_the_way_only_with_a_password(algorithm):
    def locked(password):
        form = (CASES / "pdf-form-fields.pdf").read_bytes()
        return changed(form, lambda writer: writer.encrypt(password, "owner", algorithm=algorithm))

    assert lines_of(locked("")) == ["FINDINGS:", "A 7 mm nodule.", "IMPRESSION:", "Nodule."]
    assert "needs a password" in read("a.pdf", locked("secret")).refusal


@pytest.mark.parametrize(
    "data",
    [
        written(sentence(over=f"{NO[0]} 703 m {NO[1]} 703 l S")),
        written(sentence(over=f"{NO[0]} 703 {NO[1] - NO[0]} 0.6 re f")),
        written(sentence(over=f"{NO[0]} 702.5 m {NO[1]} 704 l S")),
        written(sentence(), page=over_no("/StrikeOut")),
        written(sentence(), page=over_no("/Ink", **{"/InkList": [[NO[0], 703, NO[1], 703.5]]})),
    ],
    ids=["line", "bar", "slanting", "annotation", "ink"],
)
def test_struck_text_is_left_out(data):
    result = read("a.pdf", data)
    assert result.only.text == "There is effusion."
    assert result.warns("Struck-out text on page 1")


@pytest.mark.parametrize(
    "data",
    [
        written(sentence(over="60 698.5 m 160 698.5 l S")),
        written(sentence(over="50 696 400 16 re S")),
        written("0.9 g 50 690 400 30 re f 0 g " + sentence()),
        written("50 690 400 30 re f 1 g " + sentence()),
        written(sentence(over="50 690 400 30 re 52 692 396 26 re f*")),
        written(
            sentence(over="/T gs 1 1 0 rg 50 690 400 30 re f"), resources={"/ExtGState": {"/T": {"/ca": 0.4}}}
        ),
        written(
            sentence(over="/T gs 50 690 400 30 re f"), resources={"/ExtGState": {"/T": {"/BM": "/Multiply"}}}
        ),
        written(sentence(over="0 0 9 9 re W n 1 g 0 0 595 842 re f")),
        written(sentence(), page=over_no("/Highlight")),
        written(sentence() + " 1 0 0 1 0.3 0.2 cm " + sentence()),
    ],
    ids=["underline", "cell", "shade", "reversed", "frame", "tint", "marker", "clipped", "highlight", "bold"],
)
def test_decorated_text_is_kept_once(data):
    assert text_of(data) == "There is no effusion."


def test_the_rule_of_a_form_does_not_strike_the_text_that_is_printed_over_it():
    result = read("a.pdf", written(sentence(over="40 703 m 550 703 l S")))
    assert result.only.text == "There is no effusion."
    assert result.warns("A line runs through text")


@pytest.mark.parametrize(
    "data",
    [
        written(sentence("3 Tr", "0 Tr")),
        written(sentence("1 g", "0 g")),
        written(sentence("0 0 0 0 k", "0 g")),
        written(sentence("/T gs", "/U gs"), resources={"/ExtGState": {"/T": {"/ca": 0}, "/U": {"/ca": 1}}}),
        written(sentence(over=f"1 g {NO[0]} 697 {NO[1] - NO[0]} 13 re f")),
        written(f"{NO[0]} 697 {NO[1] - NO[0]} 13 re f " + sentence()),
        written(sentence(), page=over_no("/Square", **{"/IC": [0]})),
        written(sentence(), page=over_no("/Redact")),
        written(SCAN + sentence("3 Tr", "0 Tr"), resources={"/XObject": {"/I": IMAGE}}),
    ],
    ids=[
        "unpainted",
        "white",
        "no ink",
        "clear",
        "white-out",
        "on black",
        "square",
        "redaction",
        "letterhead",
    ],
)
def test_an_unseen_word_is_left_out(data):
    result = read("a.pdf", data)
    assert result.only.text == "There is effusion."
    assert result.warns("Hidden or covered text on page 1")


def test_a_word_typed_over_a_white_out_takes_its_place():
    over = f"1 g {NO[0]} 697 {NO[1] - NO[0]} 13 re f 0 g BT {NO[0]} 700 Td (an) Tj ET"
    assert read("a.pdf", written(sentence(over=over))).only.text == "There is an effusion."


@pytest.mark.parametrize(
    ("content", "page"),
    [
        ("BT 60 900 Td (Draft) Tj ET", {}),
        ("BT 60 100 Td (Draft) Tj ET", {"/CropBox": [0, 400, 595, 842]}),
        ("0 0 9 9 re W n BT 60 600 Td (Draft) Tj ET", {}),
        ("BT /F 0.5 Tf 60 600 Td (Draft) Tj ET", {}),
    ],
    ids=["off the page", "cropped", "clipped", "tiny"],
)
def test_text_out_of_sight_is_left_out(content, page):
    result = read("a.pdf", written(CLEAR + content, page=page))
    assert result.only.text == "The lungs are clear."
    assert result.warns("Hidden or covered")


@pytest.mark.parametrize(
    ("state", "expected"), [("/OFF", "There is effusion."), ("/ON", "There is no effusion.")]
)
def test_a_layer_is_read_if_it_is_switched_on(state, expected):
    layer = pdf_object({"/Type": "/OCG", "/Name": "Draft"}, writer := PdfWriter())
    data = written(
        sentence("/OC /L BDC", "EMC"),
        resources={"/Properties": {"/L": layer}},
        catalog={"/OCProperties": {"/OCGs": [layer], "/D": {state: [layer]}}},
        writer=writer,
    )
    assert read("a.pdf", data).only.text == expected


@pytest.mark.parametrize(
    "mark",
    [
        "BT /F 60 Tf 0.7 0.7 -0.7 0.7 60 600 Tm (PRELIMINARY) Tj ET",
        "BT 0.8 g /F 60 Tf 60 690 Td (PRELIMINARY) Tj ET",
        "/Artifact <</Subtype /Watermark>> BDC BT 60 650 Td (PRELIMINARY) Tj ET EMC",
    ],
    ids=["diagonal", "pale", "tagged"],
)
def test_a_watermark_is_left_out(mark):
    result = read("a.pdf", written(CLEAR + mark))
    assert result.only.text == "The lungs are clear."
    assert result.warns("watermark")


def stating(*pairs):
    lines = " ".join(f"<{code}> <{text}>" for code, text in pairs)
    return {"stream": f"begincmap {len(pairs)} beginbfchar {lines} endbfchar endcmap"}


SYMBOL = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Symbol"}
WORD_SYMBOL = {**HELVETICA, "/Subtype": "/TrueType", "/BaseFont": "/ABCDEF+SymbolMT"}
OPEN_SYMBOL = {**WORD_SYMBOL, "/BaseFont": "/CAAAAA+OpenSymbol"}


@pytest.mark.parametrize(
    ("shown", "font", "expected"),
    [
        (r"(50 ) Tj /G 11 Tf (m) Tj /F 11 Tf (m)", SYMBOL, "50 µm"),
        (r"/G 11 Tf (\263 3 \264 4 \243 5)", SYMBOL, "≥ 3 × 4 ≤ 5"),
        (r"(50 ) Tj /G 11 Tf (m) Tj /F 11 Tf (m)", WORD_SYMBOL, "50 µm"),
        (r"/G 11 Tf (mx)", {**WORD_SYMBOL, "/ToUnicode": stating(("6D", "006D"), ("78", "F0B3"))}, "µ≥"),
        (
            r"/G 11 Tf (abc)",
            {**OPEN_SYMBOL, "/ToUnicode": stating(("61", "006D"), ("62", "00B3"), ("63", "00B1"))},
            "µ≥±",
        ),
        (r"/G 11 Tf (\376) Tj /F 11 Tf ( Cyst)", {**WORD_SYMBOL, "/BaseFont": "/Wingdings"}, "☑ Cyst"),
        (r"(10) Tj /F 7 Tf 4 Ts (-3) Tj /F 11 Tf 0 Ts ( cm) Tj /F 7 Tf 4 Ts (3)", HELVETICA, "10⁻³ cm³"),
        (r"(CO) Tj /F 7 Tf -2 Ts (2) Tj /F 11 Tf 0 Ts ( gas)", HELVETICA, "CO2 gas"),
        (r"/G 11 Tf (\256brosis)", {**SYMBOL, "/BaseFont": "/Times-Roman"}, "fibrosis"),
        (r"[(L) -110 (\264) 440 (esion)] TJ ()", HELVETICA, "Lésion"),
        (r"[(No) -280 (ef) 20 (fu) -30 (sion)] TJ ()", HELVETICA, "No effusion"),
        (r"3 Tc (FINDINGS AND) Tj ( MORE)", HELVETICA, "FINDINGS AND MORE"),
        (r"(e) Tj /Span <</ActualText (ff)>> BDC (\001) Tj EMC (usion)", HELVETICA, "effusion"),
        ('14 TL (Clear.) Tj 0 0 (Stable.) " ()', HELVETICA, "Clear.\nStable."),
    ],
    ids=lambda value: value if isinstance(value, str) and "(" not in value else "",
)
def test_letters_are_those_that_are_shown(shown, font, expected):
    assert text_of(written(f"BT /F 11 Tf 60 700 Td {shown} Tj ET", font=font)) == expected


@pytest.mark.parametrize(
    "font",
    [
        {**HELVETICA, "/Encoding": {"/Differences": [65, "/g7", "/g8", "/g9", "/g10"]}},
        {
            "/Subtype": "/Type0",
            "/Encoding": "/Identity-H",
            "/DescendantFonts": [{"/Subtype": "/CIDFontType2", "/BaseFont": "/Sans", "/DW": 500}],
        },
        {
            "/Subtype": "/TrueType",
            "/BaseFont": "/ABCDEF+Sans",
            "/FirstChar": 1,
            "/Widths": [500] * 70,
            "/FontDescriptor": {"/FontFile2": {"stream": ""}},
        },
    ],
    ids=["private names", "glyph numbers", "renumbered subset"],
)
def test_a_font_that_names_no_letters_gives_no_garbage(font):
    assert (
        "fonts do not say"
        in read("a.pdf", written("BT /G 11 Tf 60 700 Td (ABCDABCD) Tj ET", font=font)).refusal
    )
    result = read("a.pdf", written(CLEAR + "BT /G 11 Tf 60 686 Td (AB) Tj ET", font=font))
    assert set(result.only.text.removeprefix("The lungs are clear.").strip()) == {"\ufffd"}
    assert result.warns("does not say what some characters")


def test_fields_stand_beside_their_labels():
    def fields(canvas):
        form = canvas.acroForm
        form.textfield(
            value="Clear lungs.\nNo effusion.",
            name="f",
            x=150,
            y=600,
            width=300,
            height=60,
            fieldFlags="multiline",
        )
        form.choice(name="s", value="L", options=[("Left", "L"), ("Right", "R")], x=150, y=695, height=18)
        form.checkbox(name="p", checked=False, x=60, y=557, size=12)
        form.checkbox(name="n", checked=True, x=60, y=537, size=12)
        for x, value in ((150, "yes"), (220, "no")):
            form.radio(name="c", value=value, selected=value == "no", x=x, y=497, size=12)

    labels = [
        put(60, 700, "Side:"),
        put(60, 648, "FINDINGS:"),
        put(78, 560, "Pneumothorax", "Nodule", leading=20),
    ]
    question = [put(60, 500, "Contrast:"), put(166, 500, "Yes"), put(236, 500, "No")]
    lines = lines_of(drawn([*labels, *question, fields]))
    assert lines[:5] == ["Side: Left", "FINDINGS: Clear lungs.", "No effusion.", "☐ Pneumothorax", "☒ Nodule"]
    assert " ".join(lines[5:]).split() == ["Contrast:", "☐", "Yes", "☒", "No"]


def test_drawn_tick_boxes_say_whether_they_are_ticked():
    boxes = "60 699 10 10 re S 60 679 10 10 re S 60 659 10 10 re S 60 639 10 10 re S "
    ticks = (
        "62 684 m 64 681 l 69 688 l S 60 659 m 70 669 l 60 669 m 70 659 l S BT /F 9 Tf 62 641 Td (X) Tj ET "
    )
    labels = "BT /F 11 Tf 20 TL 76 700 Td (Mass) Tj (Cyst) ' (Scar) ' (Clip) ' ET"
    assert lines_of(written(boxes + ticks + labels)) == ["☐ Mass", "☒ Cyst", "☒ Scar", "☒ Clip"]


def test_a_text_box_is_read_and_a_comment_is_pointed_out():
    notes = [
        {"/Subtype": "/FreeText", "/Rect": [60, 720, 300, 740], "/Contents": "FINDINGS:"},
        {"/Subtype": "/Text", "/Rect": [400, 700, 420, 720], "/Contents": "Ask the resident."},
        {"/Subtype": "/Widget", "/FT": "/Tx", "/F": 2, "/Rect": [60, 600, 300, 620], "/V": "Old draft."},
    ]
    result = read("a.pdf", written(CLEAR, page={"/Annots": notes}))
    assert result.only.text.split("\n") == ["FINDINGS:", "The lungs are clear."]
    assert result.warns("Comments on page 1")
    assert result.warns("Hidden or covered")


def test_what_is_not_on_the_pages_is_named():
    attached = changed(written(CLEAR), lambda writer: writer.add_attachment("report.txt", b"Cyst."))
    assert read("a.pdf", attached).warns("Files attached")
    form = {"/AcroForm": {"/XFA": {"stream": "<xdp/>"}}}
    assert read("a.pdf", written(CLEAR, catalog=form)).warns("XFA form")
    dynamic = {**form, "/NeedsRendering": BooleanObject(True)}
    assert "XFA form" in read("a.pdf", written(CLEAR, catalog=dynamic)).refusal
    orphan = {"/AcroForm": {"/Fields": [{"/FT": "/Tx", "/V": "Cyst."}]}}
    assert read("a.pdf", written(CLEAR, catalog=orphan)).warns("on no page")


def test_a_wrong_index_is_made_good_but_a_broken_stream_is_not_read_in_part():
    assert (
        text_of(
            written(CLEAR).replace(
                b"\n1 0 obj", b"\n% a gateway's line, which shifts all that follows\n1 0 obj"
            )
        )
        == "The lungs are clear."
    )
    cut = zlib.compress((CLEAR + sentence()).encode(), 0)[:-30].decode("latin-1")
    page = {"/Contents": {"/Filter": "/FlateDecode", "stream": cut}}
    assert "damaged" in read("a.pdf", written("", page=page)).refusal


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    assert "more than 2 pages" in read("a.pdf", as_pdf(["A"], ["B"], ["C"])).refusal
    monkeypatch.setattr(limits, "PDF_STEPS", 5000)
    assert "far more text or drawing" in read("a.pdf", written(CLEAR * 100)).refusal
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 50_000)
    page = {
        "/Contents": {"/Filter": "/FlateDecode", "stream": zlib.compress(b" " * 60_000).decode("latin-1")}
    }
    assert "unpacks to more than" in read("a.pdf", written("", page=page)).refusal


def test_a_changed_file_is_read_or_refused_and_never_logged(caplog):
    caplog.set_level(logging.DEBUG)
    sound = written(sentence(over="60 703 m 90 703 l S"), page=over_no("/FreeText", **{"/Contents": "Cyst."}))
    rng = random.Random(0)
    refused = 0
    for _ in range(150):
        data = bytearray(sound)
        data[rng.randrange(len(data))] = rng.choice(b"0 9/[(<-R")
        try:
            assert pdf_text(bytes(data)).text
        except InputError:
            refused += 1
    assert 0 < refused < 150
    assert caplog.records == []


def test_the_parser_is_loaded_only_for_a_pdf():
    script = "import sys, annotator.formats.documents.pdf; sys.exit('pdfminer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3]).returncode == 0
