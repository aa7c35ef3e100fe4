import random
import re
from collections import Counter

import pytest

from annotator.formats.documents.typography import Cell, in_font, is_symbol_font, raised, table_text


@pytest.mark.parametrize(
    ("font", "typed", "shown"),
    [
        ("Symbol", "m \xb3\xa3\xb4\xb1\xb0 abgD \xae\xad\xaf\xbb\xc6", "µ ≥≤×±° αβγΔ →↑↓≈∅"),
        ("ABCDEF+SymbolMT", "\uf06d\uf0b3 5", "µ≥ 5"),
        ("Wingdings-Regular", "\xfe\xfd\xa8o\xfc\xe0\xf0", "☑☒☐☐✓→⇨"),
        ("Wingdings 2", "R\xa3P", "☑☐✓"),
        ("ZapfDingbats", "48n\xd4", "✔✘■➔"),
        ("Arial", "m \uf0b3 \uf0fc", "m ≥ ✓"),
    ],
)
def test_symbol_fonts(font, typed, shown):
    assert in_font(font, typed) == shown


@pytest.mark.parametrize("font", ["Segoe UI Symbol", "OpenSymbol", "Symbola", "Apple Symbols", ""])
def test_unicode_fonts_are_no_symbol_fonts(font):
    assert not is_symbol_font(font)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("-3", "⁻³"), ("–3", "⁻³"), ("2+", "²⁺"), ("99m", "⁹⁹ᵐ"), ("st", "st"), ("ème", "ème"), ("o", "º")],
)
def test_superscripts(typed, shown):
    assert raised(typed) == shown


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (["Findings|Clear.", "Impression:|Normal."], "Findings: Clear.\nImpression: Normal."),
        (["Findings|:||Clear."], "Findings: Clear."),
        (["Indication|Follow-up", "Liver|Normal."], "Indication: Follow-up\nLiver: Normal."),
        (["Patient name|Alex Example|DOB|2.1.1970"], "Patient name: Alex Example\nDOB: 2.1.1970"),
        (["Patient name||DOB|2.1.1970"], "Patient name:\nDOB: 2.1.1970"),
        (["Name: Alex Example|Ward: 4"], "Name: Alex Example\nWard: 4"),
        (["Name|DOB|Ward", "Alex Example|2.1.1970|4"], "Name: Alex Example\nDOB: 2.1.1970\nWard: 4"),
        (
            ["Findings|Impression", "A cyst.|Benign.", "No mass.|"],
            "Findings: A cyst.\nNo mass.\nImpression: Benign.",
        ),
        (["Befund|Beurteilung", "Zyste.|Benigne."], "Befund: Zyste.\nBeurteilung: Benigne."),
        (["Right|Left", "Normal|Cyst"], "Right: Normal\nLeft: Cyst"),
        (
            ["Lesion|Prior|Current", "Liver|4 mm|5 mm", "Lung||7 mm"],
            "Lesion\tPrior\tCurrent\nLiver\t4 mm\t5 mm\nLung\t\t7 mm (Current)",
        ),
        (["|Right|Left", "Kidney||9 cm"], "Right\tLeft\nKidney\t\t9 cm (Left)"),
        (
            ["Finding|Size|Date|Change", "Cyst|4 mm|May|none"],
            "Finding\tSize\tDate\tChange\nCyst\t4 mm\tMay\tnone",
        ),
        (["Liver|Normal|Stable", "Spleen||New"], "Liver\tNormal\tStable\nSpleen\t\tNew"),
        (["Sign|Yes|No", "Mass||x", "Cyst|x|"], "Sign\tYes\tNo\nMass\t\tx (No)\nCyst\tx (Yes)"),
        (["Name|Alex|Sex|F", "Team|Blue|Ward|East"], "Name: Alex\nSex: F\nTeam: Blue\nWard: East"),
        (["Patient|Exam date", "Alex|1.1.2024"], "Patient: Alex\nExam date: 1.1.2024"),
        (["1.|A cyst.", "2.|No mass."], "1. A cyst.\n2. No mass."),
        (["FINDINGS\nA cyst.|IMPRESSION\nBenign."], "FINDINGS\nA cyst.\nIMPRESSION\nBenign."),
    ],
)
def test_tables(rows, text):
    assert table_text([row.split("|") for row in rows]) == text


def test_merged_cells():
    rows = [
        ["Organ", "Part", "Size"],
        ["Kidney", "right", "9 cm"],
        [Cell("", continues=True), "left", "8 cm"],
        [Cell("Spleen", width=2), "11 cm"],
    ]
    assert table_text(rows).split("\n")[2:] == ["Kidney\tleft\t8 cm", "Spleen\t\t11 cm (Size)"]


def test_no_layout_loses_a_cell():
    texts = [
        "",
        "",
        "Findings",
        "Impression",
        "Name",
        "DOB:",
        "Right",
        "Left",
        "4 mm",
        "1.",
        "A\nB",
        "Ward: 4",
        "x",
    ]
    chance = random.Random(1)
    for _ in range(500):
        rows = [chance.choices(texts, k=chance.randint(1, 5)) for _ in range(chance.randint(1, 4))]
        given = Counter(re.findall(r"\w+", " ".join(cell for row in rows for cell in row)))
        assert given <= Counter(re.findall(r"\w+", table_text(rows)))
