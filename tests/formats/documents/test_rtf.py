from pathlib import Path

import pytest

from annotator.formats.sources import path_sources
from tests.formats.in_memory import as_csv, read, read_all
from tests.shared import shared_file

CASES = Path(__file__).parents[1] / "cases"
HEADER = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}"
    r"{\f2\fcharset2 Wingdings;}{\f3\fcharset204 Arial Cyr;}{\f4\fcharset128 Mincho;}}"
    r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    r"{\stylesheet{\s0 Normal;}{\*\cs5\v Note;}{\*\cs6\sbasedon5 Aside;}}{\info{\author Example}}"
)


def rtf(body):
    return read("a.rtf", HEADER + body + "}")


def form(code, data):
    return r"{\field{\*\fldinst{ " + code + r" }{\*\formfield{" + data + r"}}}{\fldrslt }}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "tracked-deletion",
            "FINDINGS: There is a small pneumothorax.\nIMPRESSION: Small left pneumothorax.",
        ),
        (
            "symbol",
            "FINDINGS: Nodule ≥ 6 mm, 4 × 5 mm, wall ≤ 3 mm, 50 µm. ADC 0.9 x 10⁻³.\nIMPRESSION: Nodule.",
        ),
        (
            "table",
            "Findings: A 7 mm nodule lies in the left upper lobe.\nImpression: Left upper lobe nodule.",
        ),
        ("pict-nested-bin", "FINDINGS: A nodule.\nIMPRESSION: Nodule."),
    ],
)
def test_cases(name, text):
    assert read_all(path_sources([CASES / f"rtf-{name}.rtf"])).only.text == text


@pytest.mark.parametrize(
    ("unseen", "cause"),
    [
        (r"{\deleted no\par }", "Deleted text"),
        (r"{\mvf\mvauth1 no }", "Deleted text"),
        (r"\strike no \strike0 ", "Struck-out text"),
        (r"\striked1 no \plain ", "Struck-out text"),
        (r"{\v no {\b not} }", "Hidden text"),
        (r"{\cs6 no }", "Hidden text"),
        (r"{\cf1 no }", "Hidden text"),
        (r"{\*\atnid A}\chatn{\*\annotation no}", "Comments"),
        (r"{\object\objemb{\*\objdata 00}{\result{\pict 00}}}", "An embedded object"),
        (r"{\pict\picwgoal9000\pichgoal9000 00}", "A large picture"),
    ],
)
def test_what_is_not_seen_is_left_out_with_one_warning(unseen, cause):
    result = rtf(f"There is {unseen}a cyst.")
    assert result.only.text == "There is a cyst."
    (warning,) = result.warnings
    assert warning.reason.startswith(cause)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"{\header Page 1\par}{\*\unknown x}A\~b\{c\}\line d", "A\xa0b{c}\nd"),
        (r"{\f1\u-3917\'b3} 5 {\f2\'fe}", "≥ 5 ☑"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1 m}}m', "5 µm"),
        (r"10{\super -}{\super 3} cm{\up6 2} CO{\sub 2} 1{\super st}", "10⁻³ cm² CO2 1st"),
        (r"{\f3\'eb\'e5}{\f4\'94x}\'e9", "ле肺é"),
        (r"{\uc2\u32954\'94x}\u233?\uc0\u233 a\u-10179\u-8704", "肺ééa😀"),
        (r"{\upr{?}{\*\ud{\u8805?}}}", "≥"),
        (r"a{\pict\bin4 }{\\}b", "ab"),
        (
            r"{\cf1\cbpat2 Findings\par}{\cf1\highlight2 Liver} is normal in size.",
            "Findings\nLiver is normal in size.",
        ),
        (r"\cf1 Typed on a dark screen.", "Typed on a dark screen."),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt the prior}}', "the prior"),
        (form("FORMCHECKBOX", r"\ffres25\ffdefres1") + form("FORMCHECKBOX", r"\ffres0\ffdefres1"), "☒☐"),
        (form("FORMDROPDOWN", r"\ffres1\ffdefres0{\*\ffl absent}{\*\ffl present}"), "present"),
        (r"{\listtext 2.\tab}Cyst.\par{\pntext\f1\'b7\tab}{\*\pn{\pntxtb x}}Scar.\par", "2. Cyst.\n- Scar."),
        (
            r"A {\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Box.\par}}{\shprslt Box.}}cyst.\par",
            "A cyst.\nBox.",
        ),
        (r"3 cm{\super\chftn}{\footnote{\super\chftn} Long axis.}.", "3 cm[1].\n[1] Long axis."),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}", "1/2"),
        (r"One.}{\rtf1\ansi\ansicpg1250 \'e8", "One.\nč"),
        (
            r"\trowd\cellx10\cellx5000\intbl Findings\cell\itap2 Liver\nestcell Normal.\nestcell"
            r"{\*\nesttableprops\trowd\cellx5\cellx900\nestrow}{\nonesttables\par}\itap1\cell\row\pard End.",
            "Findings: Liver: Normal.\nEnd.",
        ),
    ],
)
def test_what_is_seen_is_read_without_a_warning(body, text):
    result = rtf(body)
    assert (result.only.text, result.warnings) == (text, [])


def test_merged_cells_keep_values_under_their_headings():
    three = r"\cellx1000\cellx2000\cellx3000\intbl "
    body = (
        rf"\trowd{three}Organ\cell Prior\cell Now\cell\row\trowd\clvmgf{three}Liver\cell 3\cell 4\cell\row"
        r"\trowd\clvmrg\cellx1000\cellx2000\cellx3000\cell 5\cell 6\cell\row"
        r"\trowd\cellx2000\cellx3000 Spleen\cell 9\cell\row"
    )
    assert rtf(body).only.text == "Organ\tPrior\tNow\nLiver\t3\t4\nLiver\t5\t6\nSpleen\t\t9 (Now)"


@pytest.mark.parametrize(
    "content",
    [
        rb"{\rtf1\mac l\'8esion}",
        rb"{\rtf1\pca l\'82sion}",
        rb"{\rtf1\ansi\ansicpg65001 l\'c3\'a9sion}",
        b"{\\rtf1\\pc l\x82sion}\r\n\0",
        r"{\rtf1\ansi lésion}".encode(),
        r"{\rtf1\ansi lésion}".encode("utf-16"),
    ],
)
def test_character_sets(content):
    assert read("a.rtf", content).only.text == "lésion"


def test_a_tick_box_whose_state_is_not_stored_is_not_called_empty():
    result = rtf(r"{\field{\*\fldinst FORMCHECKBOX}{\fldrslt}} Cyst")
    assert "☐" not in result.only.text
    assert result.warns("could not be read")


def test_rtf_in_a_cell():
    result = read("a.csv", as_csv([["text"], [r"{\rtf1 L\'e9sion {\strike non} é}"]]))
    assert result.only.text == "Lésion é"
    assert result.warns("Struck-out")


def test_damage():
    assert "cut short" in read("a.rtf", rb"{\rtf1\ansi There is no").refusal
    assert read("a.rtf", rb"{\rtf1\ansi There is {\b no}").warns("cut short")
    assert "levels" in rtf("{" * 5000).refusal


@pytest.mark.parametrize("name", ["french", "specialchars"])
def test_samples(name):
    expected = shared_file(f"formats/rtf/{name}.expected.txt").read_text(encoding="utf-8").replace("\xad", "")
    assert read_all(path_sources([shared_file(f"formats/rtf/{name}.rtf")])).only.text == expected.strip()


def test_a_sample_with_a_nested_table():
    text = read_all(path_sources([shared_file("formats/rtf/calcium_score.rtf")])).only.text
    assert text.endswith("RCA: 0\nLM: 0\nLAD/RIVA: 0\nCX: 0\nGesamt Calcium-Score: 0")
