from pathlib import Path

import pytest

from annotator.formats.sources import path_sources
from tests.formats.in_memory import as_csv, read, read_all

CASES = Path(__file__).parents[1] / "cases"
SHEET = """<style><!-- .old, #gone, p > q {display: none} .old.kept {display: inline}
    .cut {text-decoration: red line-through} .firm {display: none !important}
    @media print {.screen {display: none}} @media screen {.print {display: none}} a::x:y {display: none} --></style>"""


def page(body):
    return read("a.html", f"<html><head><title>Viewer</title>{SHEET}</head><body>{body}</body></html>")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("struck", "FINDINGS: There is a small pneumothorax.\nIMPRESSION: Small left pneumothorax."),
        ("form", "Findings\nPneumothorax: present\nSize: 12 mm\nImpression\nPneumothorax."),
        ("sections", "Findings\nA nodule lies in the left lung\nImpression\nNodule."),
    ],
)
def test_cases(name, text):
    assert read_all(path_sources([CASES / f"html-{name}.html"])).only.text == text


@pytest.mark.parametrize(
    "unseen",
    [
        "<strike>no <b>not</b></strike>",
        "<span class=msoDel>no</span>",
        "<span class='x old'>no</span>",
        "<span id=gone>no</span>",
        "<q>no</q>",
        "<span class=cut>no</span>",
        "<span class=print>no</span>",
        "<span class=firm style='display:inline'>no</span>",
        "<span style='DISPLAY : None'>no</span>",
        "<span style='visibility:hidden'>no</span>",
        "<span style='mso-hide:all'>no</span>",
        "<span style='font-size:0px'>no</span>",
        "<span style='opacity:0'>no</span>",
        "<span style='position:absolute;left:-9999px'>no</span>",
        "<span style='position:absolute;left:-999px'>no</span>",
        "<span style='font-size:1px'>no</span>",
        "<span style='clip-path:inset(50%)'>no</span>",
        "<span style='display:inline-block;width:0;overflow:hidden'>no</span>",
        "<font color=white>no</font>",
        "<span style='color:rgb(0,0,0);background:#000'>no</span>",
        "<a class=msocomanchor>[A1]</a>",
        "<iframe src=report.pdf></iframe>",
    ],
)
def test_what_is_not_seen_is_left_out_with_one_warning(unseen):
    result = page(f"<p>There is {unseen} a cyst.</p>")
    assert result.only.text == "There is a cyst."
    (warning,) = result.warnings
    assert "left out" in warning.reason


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<span class='old kept'>A</span> <span class=screen>cyst</span>", "A cyst"),
        ("<div style='font-size:0'><p style='font-size:12px'>A cyst</div>", "A cyst"),
        ("<div style='background:navy'><h1 style='color:#fff'>CT</h1></div>Normal.", "CT\nNormal."),
        ("<template>x</template><noscript>x</noscript><script>'<p>x'</script><!-- x -->A", "A"),
        ("<details><summary>Findings</summary>A cyst</details>", "Findings\nA cyst"),
        ("<p>Size <4 mm, a<b &amp; c</p>", "Size <4 mm, a<b & c"),
        ("<script/><s/>A<![CDATA[ <4]]>", "A <4"),
        ("<pre>A\n  b</pre>c\nd<br>e", "A\nb\nc d\ne"),
        ("50 <font face=Symbol>m</font>m, 10<sup>&minus;3</sup>, T<sub>2</sub>", "50 µm, 10⁻³, T2"),
        ("<div style='display:flex'><span>Size</span><span>4</span></div>", "Size 4"),
        ("<div style='display:flex'><b>Impression</b><span>Cyst.</span></div>", "Impression: Cyst."),
        ("<b>Findings</b> A cyst.<p><b>Findings</b> are stable.", "Findings: A cyst.\nFindings are stable."),
        ("<span style='float:left'>Size</span>4", "Size 4"),
        ("<style>p::before {content: 'No '} p:after {content: '\\f00c'}</style><p>cyst", "No cyst"),
        ("pneumo&shy;tho&#8203;rax", "pneumothorax"),
        ("A<br><br><br>B<p>&nbsp;</p><p>C<br></p><p><br></p>D<br>\n<p>E", "A\n\nB\n\nC\n\nD\nE"),
        ("<ol start=2><li><p>A<ul><li>b</ul><li>C</ol>", "2. A\n- b\n3. C"),
        (
            "<p><![if !supportLists]><span style='mso-list:Ignore'>·&nbsp; </span><![endif]>A<o:p></o:p>",
            "- A",
        ),
        ("<input type=radio>left<input type=radio checked>right", "☐ left ☒ right"),
        ("Size<input value='<4'>mm<input type=hidden value=x><input placeholder=x>.", "Size <4 mm."),
        ("<select><option>a<option>b</select><select><option value=''>Select one</select>", "a"),
        ("<select multiple><option selected>a<option>b<option selected>c</select>", "a, c"),
        ("<math><mfrac><mn>1</mn><msup><mi>r</mi><mn>2</mn></msup></mfrac></math>", "1/r²"),
        ("<table><tr><td><table><tr><th>Findings<td>A cyst.</table></table>", "Findings: A cyst."),
        (
            "<table><tr><th>Organ<th>Prior<th>Now<tr><td rowspan=2>Liver<td>3<td>4<tr><td>5<td>6"
            "<tr><td colspan=2>Spleen<td>9</table>",
            "Organ\tPrior\tNow\nLiver\t3\t4\nLiver\t5\t6\nSpleen\t\t9 (Now)",
        ),
        ("<font size=2>a" * 1200, "a" * 1200),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_seen_is_read_without_a_warning(body, text):
    result = page(body)
    assert (result.only.text, result.warnings) == (text, [])


@pytest.mark.parametrize(
    ("declaration", "text", "encoding"),
    [
        ("<meta charset=iso-8859-2>", "Płuca", "iso8859-2"),
        ('<meta http-equiv=Content-Type content="text/html; charset=macintosh">', "à", "mac-roman"),
        ('<?xml version="1.0" encoding="windows-1251"?>', "Да", "cp1251"),
        ("<meta charset=iso-8859-1>", "Lésion – 4 mm", "cp1252"),
        ("<meta charset=iso-8859-1>", "Lésion", "utf-8"),
        ("<meta charset=utf-8>", "Lésion", "cp1252"),
        ("<meta charset=nonsense>", "Lésion", "utf-8"),
    ],
)
def test_a_declared_character_set_counts_where_the_bytes_bear_it_out(declaration, text, encoding):
    result = read("a.html", f"{declaration}<p>{text}".encode(encoding))
    assert (result.only.text, result.warnings) == (text, [])


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>A\ncyst.</p><p>Benign.</p>", "A cyst.\nBenign."),
        ("Cyst <4 mm.<br>Benign.", "Cyst <4 mm.\nBenign."),
        ("<b>FINDINGS</b>\nSeen by <NAME>, a<b and c>d.", "FINDINGS\nSeen by <NAME>, a<b and c>d."),
        ("Cyst <4 mm, a<b and c>d, <left> &lt; <b>", "Cyst <4 mm, a<b and c>d, <left> &lt; <b>"),
    ],
)
def test_fragments_in_cells(cell, text):
    assert read("a.csv", as_csv([["id", "text"], ["1", cell]])).only.text == text


@pytest.mark.parametrize("body", ["<div>" * 5000, "<table><td>" * 300], ids=["blocks", "tables"])
def test_endless_nesting_is_refused(body):
    assert "levels" in page(body).refusal


def test_several_omissions_make_one_warning_of_whole_sentences():
    (warning,) = page("No effusion.<del>Old.</del><s>Older.</s><iframe></iframe>").warnings
    assert warning.reason == (
        "Deleted text and struck-out text were left out. An embedded object was left out. "
        "Compare the text with the original."
    )
