import io

import docx
import pytest

from tests.formats.in_memory import as_zip, read

USUAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
STYLES = """<style type="character" styleId="Note"><rPr><vanish/></rPr></style>
    <style type="character" styleId="Aside"><basedOn val="Note"/></style>
    <style type="paragraph" styleId="Help"><rPr><vanish/></rPr></style>
    <style type="character" styleId="Greek"><rPr><rFonts ascii="Symbol" hAnsi="Symbol"/></rPr></style>"""
NUMBERING = """<abstractNum abstractNumId="0">
    <lvl ilvl="0"><start val="1"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
    <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1%2)"/></lvl>
    <lvl ilvl="2"><numFmt val="bullet"/><lvlText val="\uf0b7"/></lvl></abstractNum>
    <num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/>
    <lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>"""


def relations(targets):
    listed = (
        f'<Relationship Id="{name}" Type="x/{name.split(".")[0]}" Target="{name}"/>' for name in targets
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def word(body, space=USUAL, **others):
    parts = {
        "styles.xml": f"<styles>{STYLES}</styles>",
        "numbering.xml": f"<numbering>{NUMBERING}</numbering>",
    }
    parts |= {name.replace("_", "."): content for name, content in others.items()}
    members = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": '<x><Relationship Type="x/officeDocument" Target="word/document.xml"/></x>',
        "word/_rels/document.xml.rels": relations(parts),
        "word/document.xml": f'<document xmlns="{space}"><body>{body}</body></document>',
    }
    return read("a.docx", as_zip(members | {f"word/{name}": content for name, content in parts.items()}))


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def line(text, properties=""):
    return f"<p><pPr>{properties}</pPr>{run(text)}</p>"


def field(code, result="", data=""):
    begin = f'<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r>'
    separate, end = (f'<r><fldChar fldCharType="{kind}"/></r>' for kind in ("separate", "end"))
    return f"{begin}<r><instrText>{code}</instrText></r>{separate}{result}{end}"


def control(content, properties=""):
    return f"<sdt><sdtPr>{properties}</sdtPr><sdtContent>{content}</sdtContent></sdt>"


def test_a_file_as_word_saves_it():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Example Hospital"
    label, value = document.add_table(1, 2).rows[0].cells
    label.text, value.text = "Impression", "Normal."
    paragraph = document.add_paragraph(style="List Number")
    paragraph.add_run("No ").font.strike = True
    paragraph.add_run("mass of 3 cm").font.strike = False
    paragraph.add_run("2").font.superscript = True
    document.add_paragraph("Scar.", style="List Bullet")
    document.save(file := io.BytesIO())
    assert read("a.docx", file.getvalue()).only.text == "Impression: Normal.\n1. mass of 3 cm²\n- Scar."


@pytest.mark.parametrize(
    "unseen",
    [
        "<del><r><delText>no </delText></r></del>",
        f"<moveFrom>{run('no ')}</moveFrom>",
        run("no ", "<dstrike/>"),
        run("no ", '<rStyle val="Aside"/>'),
        run("no ", '<color val="FFFFFF"/>'),
        '<r><commentReference id="1"/></r>',
        "<r><object/></r>",
        control(run("Side"), "<showingPlcHdr/>"),
    ],
)
def test_what_is_not_seen_is_left_out_with_one_warning(unseen):
    result = word(f"<p>{run('There is ')}{unseen}<ins>{run('a cyst.')}</ins></p>")
    assert result.only.text == "There is a cyst."
    (warning,) = result.warnings
    assert "left out" in warning.reason


BOX = f"<txbxContent>{line('Box.')}</txbxContent>"
MENU = '<ddList><result val="1"/><listEntry val="absent"/><listEntry val="present"/></ddList>'


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("A", '<rStyle val="Note"/><vanish val="0"/>'), "A"),
        ('<pPr><pStyle val="Help"/></pPr>' + run("A", '<rStyle val="Note"/>'), "A"),
        (run("A", "<rPrChange><rPr><strike/></rPr></rPrChange>"), "A"),
        (run("CT", '<color val="FFFFFF"/><shd val="clear" fill="000080"/>') + run(" chest"), "CT chest"),
        (run("³m", '<rStyle val="Greek"/>') + '<r><sym font="Wingdings" char="F0FE"/></r>', "≥µ☑"),
        (run("10") + "".join(run(sign, '<vertAlign val="superscript"/>') for sign in "-3"), "10⁻³"),
        (field("IF", run("left")) + field(r'SYMBOL 179 \f "Symbol"'), "left≥"),
        (field("FORMDROPDOWN", data=MENU) + field("FORMTEXT", run("\u2002" * 5)), "present"),
        (field("FORMCHECKBOX", data='<checkBox><default val="0"/><checked/></checkBox>'), "☒"),
        (control(run("left")) + control(run("Choose an item."), "<showingPlcHdr/>"), "left"),
        (
            f"{run('A ')}<r><AlternateContent><Choice><drawing>{BOX}</drawing></Choice>"
            f"<Fallback><pict>{BOX}</pict></Fallback></AlternateContent></r>{run('cyst.')}",
            "A cyst.\nBox.",
        ),
        (f"<oMath><f><num>{run('a+b')}</num><den>{run('2')}</den></f></oMath>", "(a+b)/2"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_seen_is_read_without_a_warning(content, text):
    result = word(f"<p>{content}</p>")
    assert (result.only.text, result.warnings) == (text, [])


def test_deleted_rows_and_paragraph_marks_and_hidden_paragraphs():
    rows = "".join(
        f"<tr><trPr>{mark}</trPr><tc>{line('Side')}</tc>{control(f'<tc>{line(side)}</tc>')}</tr>"
        for mark, side in (("<del/>", "right"), ("", "left"))
    )
    body = line("A ", "<rPr><del/></rPr>") + line("cyst.") + line("Type here", '<pStyle val="Help"/>')
    assert word(f"{body}<tbl>{rows}</tbl>").only.text == "A cyst.\nSide: left"


def test_lists_count_by_level_and_start_anew():
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (0, 0), (2, 0)]
    body = "".join(
        line("x", f'<numPr><ilvl val="{depth}"/><numId val="{name}"/></numPr>') for name, depth in items
    )
    assert word(body).only.text.split("\n") == ["1. x", "1a) x", "1b) x", "- x", "2. x", "2a) x", "x", "1. x"]


def test_footnotes_follow_the_text():
    notes = f'<footnotes><footnote id="2">{line(" Long axis.")}</footnote></footnotes>'
    body = f'<p>{run("3 cm")}<r><footnoteReference id="2"/></r></p>'
    assert word(body, footnotes_xml=notes).only.text == "3 cm[1]\n[1] Long axis."


def test_a_control_that_a_program_filled_in_is_no_prompt():
    part = f'<docPart><docPartPr><name val="a"/></docPartPr>{line("Side")}</docPart>'
    flags = '<placeholder><docPart val="a"/></placeholder><showingPlcHdr/>'
    body = f"<p>{control(run('Side'), flags)}{control(run('left'), flags)}</p>"
    result = word(body, glossaryDocument_xml=f"<glossary><docParts>{part}</docParts></glossary>")
    assert (result.only.text, result.warnings) == ("left", [])


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        ("html", "<p>A <s>big</s> cyst.</p>"),
        ("rtf", r"{\rtf1 A {\strike big} cyst.}"),
        (
            "mht",
            "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\nA <s>big</s> cy=\nst.",
        ),
    ],
)
def test_a_document_within_the_document(ending, content):
    result = word(f'{line("FINDINGS")}<altChunk id="chunk.{ending}"/>', **{f"chunk_{ending}": content})
    assert result.only.text == "FINDINGS\nA cyst."
    assert result.warns("Struck-out")


def test_strict_open_xml():
    assert word(line("A cyst."), STRICT).only.text == "A cyst."


def test_damage():
    assert "damaged" in word("<p>").refusal
    assert "levels" in word("<p>" * 500 + "</p>" * 500).refusal
