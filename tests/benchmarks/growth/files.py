"""Files that repeat or nest one thing, for each reader. Reading one should cost in proportion to its size."""

import io
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from annotator.formats.options import Options, Reading
from annotator.formats.record import Failure
from annotator.formats.sources import bytes_source, read_sources
from annotator.formats.tables.scheme_file import scheme_reading
from classifier.errors import InputError
from tests.formats.documents import pdfs
from tests.formats.in_memory import as_xlsx, as_zip
from tests.formats.messages import hl7
from tests.formats.messages import test_dicom as dicom

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
TEXT = "FINDINGS: A cyst. IMPRESSION: Cyst."


def read_reports(name, content):
    options = Options(drop_identifying=True, mask_text=True, repeats="latest")
    for item in read_sources([bytes_source(name, content)], Reading(options, key="key")):
        if isinstance(item, Failure):
            raise RuntimeError(item)


def read_scheme(name, content):
    with suppress(InputError):
        scheme_reading(io.BytesIO(content), name)


class File(NamedTuple):
    file_name: str
    content: Callable
    """For a number of repeats."""
    read: Callable = read_reports
    needs: str = "repeats"

    repeatable = True
    searches = asks_for_each = ""

    @property
    def name(self):
        return f"file {self.file_name}"

    def prepared(self, repeats):
        content = self.content(repeats)
        return partial(self.read, self.file_name, content.encode() if isinstance(content, str) else content)


def repeated(unit, times):
    """In the unit, `#` is its number and `@` the next one's."""
    return "".join(unit.replace("#", str(n)).replace("@", str(n + 1)) for n in range(times))


def family(ending, around, units, read=read_reports):
    """A file for each unit. One of two parts nests: all its first parts come before all its second."""

    def content(unit, times):
        parts = [unit] if isinstance(unit, str) else unit
        return around("".join(repeated(part, times) for part in parts))

    return [File(f"{name}.{ending}", partial(content, unit), read) for name, unit in units.items()]


def docx(body, styles=""):
    return as_zip(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": '<x><Relationship Type="x/officeDocument" Target="word/document.xml"/></x>',
            "word/_rels/document.xml.rels": '<x><Relationship Id="s" Type="x/styles" Target="styles.xml"/></x>',
            "word/document.xml": f'<document xmlns="{WORD}"><body>{body}</body></document>',
            "word/styles.xml": f"<styles>{styles}</styles>",
        }
    )


def styled_docx(times):
    styles = repeated('<style type="paragraph" styleId="s#"><basedOn val="s@"/></style>', times)
    return docx(repeated('<p><pPr><pStyle val="s#"/></pPr><r><t>Cyst.</t></r></p>', times), styles)


def styled_html(rule, element, times):
    return f"<html><style>{repeated(rule, times)}</style><body>{repeated(element, times)}"


def bundle(entries, **report):
    first = {"resourceType": "DiagnosticReport", "id": "r", "status": "final", "conclusion": TEXT, **report}
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in [first, *entries]]})


def observations(times, members=lambda n: [], name="Size"):
    return [
        {
            "resourceType": "Observation",
            "id": f"o{n}",
            "status": "final",
            "code": {"text": name},
            "valueString": f"Cyst {n}",
            "hasMember": links(members(n)),
        }
        for n in range(times)
    ]


def links(numbers):
    return [{"reference": f"Observation/o{n}"} for n in numbers]


def fhir_reports(times, **elements):
    return [
        {"resourceType": "DiagnosticReport", "id": f"r{n}", "status": "final", "conclusion": TEXT, **elements}
        for n in range(times)
    ]


def named_patient(times):
    names = [{"family": f"Name{'abcdefghij'[n % 10]}{n}", "given": [f"Given{n}"]} for n in range(times)]
    patient = {"resourceType": "Patient", "id": "p", "name": names}
    return bundle([patient], subject={"reference": "Patient/p"}, conclusion="A cyst. " * times)


def structured_report(times):
    return dicom.report(*(dicom.item("Finding", TextValue=f"Cyst {n}.") for n in range(times // 5)))


def cda_text(body):
    return hl7.cda(hl7.section(body, "Findings"))


def cda_entries(times):
    entry = '<entry><observation><text><reference value="%c#"/></text></observation></entry>'
    text = repeated('<content ID="c#">Cyst.</content>', times)
    return hl7.cda(hl7.section(text, "Findings", more=repeated(entry, times).replace("%", "#")))


def pdf(operators):
    return pdfs.written(f"BT /F 9 Tf 50 800 Td {operators} ET")


def message(segments):
    return hl7.lines(hl7.msh(), hl7.PID, hl7.obr()) + segments


PLAIN = {
    "lines": "Cyst #.\n",
    "blank-lines": "\n",
    "spaces": "      ",
    "digits": "1234 ",
    "one-word": "abcde",
    "capitals": "Alex Example ",
    "labels": "Name: Dr. ",
    "label-lines": "Patient: Alex #\n",
    "dates": "1.2.2020 ",
    "dots": "a.b-c_",
    "rules": "-----\n",
    "pages": "Page #\f",
    "headers": "FINDINGS: Cyst #.\n",
}

FILES = [
    *family("txt", lambda body: f"{TEXT} {body} end", PLAIN),
    *family(
        "csv",
        lambda body: f'id,text,note\n1,"{TEXT}","{body}"\n',
        {f"cell-of-{name}": unit for name, unit in PLAIN.items()},
    ),
    *family(
        "csv",
        lambda body: f"id,date,status,line,text\n{body}",
        {
            "rows": f"r#,2024-03-01,final,1,{TEXT}\n",
            "lines-of-one-report": "r,2024-03-01,final,#,Cyst #.\n",
            "versions": "r,2024-03-01,corrected,,Cyst #.\n",
            "addenda": "r,2024-03-01,addendum,,Cyst #.\n",
            "stray-quotes": 'x","y\n',
            "open-quotes": 'r#,,,,"Cyst\n',
            "empty-rows": ",,,,\n",
        },
    ),
    File(
        "columns.csv",
        lambda times: "text" + repeated(",c#", times // 5) + f"\n{TEXT}{',1' * (times // 5)}" * 5,
    ),
    File(
        "code-columns.csv",
        lambda times: "text" + repeated(",code r#", times // 5) + f"\n{TEXT}{',05.31' * (times // 5)}" * 5,
    ),
    File("codes-in-a-cell.csv", lambda times: f'text,code\n{TEXT},"{repeated("05.# et ", times)}"'),
    File("rows.xlsx", lambda times: as_xlsx([["id", "text"], *([n, TEXT] for n in range(times // 5))])),
    File("members.zip", lambda times: as_zip({f"a/{n}/r.txt": TEXT for n in range(times // 5)})),
    *family(
        "json",
        lambda body: f'{{"text": "{TEXT}", "more": [{body} 0]}}',
        {"numbers": "#,", "objects": '{"name": "a"},', "nesting": ("[", "0],")},
    ),
    *family("json", lambda body: f'{{{body} "text": "{TEXT}"}}', {"keys": '"k#": "a b",', "spaces": " \n"}),
    *family(
        "json",
        lambda body: f'{{"text": "{TEXT}", "annotations": [{body} {{"annotator": "z", "links": []}}]}}',
        {
            "annotators": '{"annotator": "a#", "code": "05.31"},',
            "one-annotator": '{"annotator": "a", "links": []},',
        },
    ),
    *family(
        "jsonl", str, {"records": f'{{"id": "#", "text": "{TEXT}", "k#": 1}}\n', "broken": '{"text": "a\n'}
    ),
    *family(
        "html",
        lambda body: f"<html><body><p>{TEXT}</p>{body}",
        {
            "paragraphs": "<p>Cyst #.",
            "nesting": ("<div>", "a</div>"),
            "open-inlines": "<b>a",
            "stray-ends": "a</i>",
            "breaks": "<br>",
            "open-tags": "<a ",
            "comments": "<!--",
            "entities": "&amp",
            "items": "<li>Cyst",
            "fields": '<label for="f#">A</label><input id="f#" type="checkbox" checked>',
        },
    ),
    *family(
        "html",
        lambda body: f"<html><body><table><tr>{body}</table>",
        {
            "table-rows": "<tr><td>Size<td>#",
            "table-cells": "<td>a<td>:",
            "spans": '<tr><td rowspan="9" colspan="9">a',
        },
    ),
    # Each rule is tried on each element, until the limit on a document's parts is reached.
    File(
        "rules.html", partial(styled_html, ".c# {display: block}", '<p class="c#">a</p>'), needs="repeats^2"
    ),
    File("open-rules.html", partial(styled_html, "a /* {", "")),
    *family(
        "rtf",
        lambda body: f"{{\\rtf1\\ansi {TEXT}{body}}}",
        {
            "paragraphs": "Cyst #.\\par ",
            "runs": "{\\b a}",
            "nesting": ("{", "a}"),
            "escapes": "\\'e9\\u233?",
            "tabs": "\\tab ",
            "table-rows": "\\trowd\\cellx9\\cellx99\\intbl a\\cell b\\cell\\row ",
            "table-cells": ("\\cellx@", "\\intbl a\\cell "),
            "fields": "{\\field{\\*\\fldinst PAGE}{\\fldrslt 1}}",
            "footers": "{\\footer Page #}a\\par ",
        },
    ),
    *family(
        "docx",
        docx,
        {
            "paragraphs": "<p><r><t>Cyst #.</t></r></p>",
            "nesting": ("<sdt><sdtContent>", "</sdtContent></sdt>"),
            "open-fields": '<p><r><fldChar fldCharType="begin"/><instrText>IF</instrText><t>a</t></r></p>',
            "deleted-marks": "<p><pPr><rPr><del/></rPr></pPr><r><t>a </t></r></p>",
        },
    ),
    *family("docx", lambda body: docx(f"<p>{body}</p>"), {"runs": "<r><t>a </t><tab/></r>"}),
    *family(
        "docx",
        lambda body: docx(f"<tbl>{body}</tbl>"),
        {"table-rows": "<tr><tc><p><r><t>a</t></r></p></tc></tr>"},
    ),
    *family(
        "docx",
        lambda body: docx(f"<tbl><tr>{body}</tr></tbl>"),
        {"table-cells": "<tc><p><r><t>a</t></r></p></tc>"},
    ),
    *family("docx", lambda body: docx(f"<p><r>{body}</r></p>"), {"one-run": "<t>a </t><t/><t/><t/>"}),
    File("chain-of-styles.docx", styled_docx),
    *family(
        "pdf",
        pdf,
        {
            "lines": "0 -0.07 Td (a) Tj ",
            "overprinted": "(a) Tj 0 0 Td ",
            "one-line": "(a ) Tj ",
            "saved-states": ("q ", "Q "),
            "rectangles": "ET 50 # 90 9 re f BT /F 9 Tf 60 400 Td (a) Tj ",
        },
    ),
    *family(
        "hl7",
        message,
        {
            "observations": "OBX|#|TX|&GDT||Cyst #.||||||F\r",
            "named-observations": "OBX|#|TX|N#^Size #|#|Cyst.||||||F\r",
            "notes": "NTE|#||Cyst #.\r",
            "orders": "OBR|#||A#|CT\rOBX|1|TX|&GDT||Cyst.||||||F\r",
            "orders-of-one-report": "OBR|#||A1|CT#\rOBX|1|TX|&GDT||Cyst #.||||||F\r",
            "continued": "ADD|Cyst #. \r",
            "corrections": hl7.result(hl7.obx("Cyst #.", status="C"), f25="C"),
            "messages": hl7.result(hl7.obx("Cyst."), f3="A#"),
        },
    ),
    *family(
        "hl7",
        lambda body: hl7.result(hl7.obx(f"Cyst {body} end", "FT")),
        {
            "repeats": "a~",
            "escapes": "a\\.br\\",
            "backslashes": "\\H",
            "lines": "\nb",
            "tags": "<b ",
            "components": "a^",
        },
    ),
    *family(
        "xml",
        cda_text,
        {
            "cda-paragraphs": "<paragraph>Cyst #.</paragraph>",
            "cda-runs": "<content>a </content>",
            "cda-nesting": ("<content>", "a</content>"),
            "cda-footnotes": '<footnote ID="f#">a</footnote><footnoteRef IDREF="f#"/>',
        },
    ),
    *family(
        "xml", lambda body: cda_text(f"<table>{body}</table>"), {"cda-rows": "<tr><td>a</td><td>#</td></tr>"}
    ),
    *family("xml", hl7.cda, {"cda-sections": hl7.section("Cyst #.", "Findings")}),
    File("cda-entries.xml", cda_entries),
    File("fhir-reports.json", lambda times: bundle(fhir_reports(times // 5))),
    File("fhir-versions.json", lambda times: bundle(fhir_reports(times // 5, identifier=[{"value": "A1"}]))),
    File(
        "fhir-results.json", lambda times: bundle(observations(times // 2), result=links(range(times // 2)))
    ),
    File(
        "fhir-chain.json",
        lambda times: bundle(observations(times // 2, lambda n: [n + 1, n + 2]), result=links([0])),
    ),
    File(
        "fhir-contained.json",
        lambda times: bundle(
            [],
            contained=observations(times // 2),
            result=[{"reference": f"#o{n}"} for n in range(times // 2)],
        ),
    ),
    File("fhir-names.json", named_patient),
    File("items.dcm", structured_report),
    *family(
        "csv",
        lambda body: f"code,parent,title\nc0,,Top\n{body}",
        {"scheme-chain": "c@,c#,Cyst\n", "scheme-wide": "c@,c0,Cyst #\n", "scheme-repeats": "c1,c0,Cyst\n"},
        read_scheme,
    ),
    *family(
        "csv",
        lambda body: f"code,title\n{body}",
        {"scheme-digits": "#,Cyst #\n", "scheme-whole": "10.1#,Cyst #\n"},
        read_scheme,
    ),
    *family(
        "txt",
        lambda body: f"0. BREAST\nAnatomy\n05 Nipple\nPathology\n.3 Neoplasm\n{body}",
        {
            "index-codes": ".3# Cyst\n",
            "index-repeats": ".31 Cyst #\n",
            "index-wrapped": ".3@ Cyst of the\n    left and right\n",
            "index-one-title": "    with thin septa\n",
            "index-notes": "Excludes: cyst #\n",
            "index-areas": "1. SKULL\nPathology\n.3# Cyst\n",
            "index-pages": ".3# Cyst\nPage #\n\f",
            "index-leaders": ". . . ",
            "index-columns": ".3# Cyst      ",
        },
        read_scheme,
    ),
    File(
        "scheme-indents.txt",
        lambda times: "".join(f"{' ' * (n % 90)}K{n}Z Cyst\n" for n in range(times)),
        read_scheme,
    ),
]
