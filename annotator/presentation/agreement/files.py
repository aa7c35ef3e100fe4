"""The agreement report as files: a workbook, one long CSV, each figure, or all of them zipped."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase

from annotator.charts import svg_file, svg_response
from annotator.formats.tables.writing import CSV_TYPE, XLSX_TYPE, csv_bytes, xlsx_bytes
from annotator.presentation.agreement.figures import figures
from annotator.presentation.agreement.grid import Table, nowhere
from annotator.presentation.agreement.tables import Tables
from annotator.queries.agreement.report import AgreementReport
from annotator.views.base import download

UNITS = {"Time": "Time (s)"}


def file_response(report: AgreementReport, methods: str, stem: str, wanted: str) -> HttpResponseBase:
    """`wanted` is "xlsx", "csv", "zip" or the name of a figure."""
    tables = Tables(report, nowhere).everything()
    if wanted == "xlsx":
        return download(_workbook(report, methods, tables), f"{stem}.xlsx", XLSX_TYPE)
    if wanted == "csv":
        return download(csv_bytes(_long_rows(tables, report.get("left_out", []))), f"{stem}.csv", CSV_TYPE)
    drawn = figures(report["analysis"], nowhere)
    if wanted in drawn:
        return svg_response(drawn[wanted].chart, f"{stem}-{wanted}")
    if wanted != "zip":
        raise Http404
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{stem}.xlsx", _workbook(report, methods, tables))
        archive.writestr("methods.txt", methods + "\n")
        for table in tables:
            archive.writestr(f"tables/{table.key}.csv", csv_bytes(_wide_rows(table)))
        for name, figure in drawn.items():
            archive.writestr(f"figures/{name}.svg", svg_file(figure.chart))
        captions = [f"{name}.svg: {one.chart.title}. {one.caption}\n" for name, one in drawn.items()]
        archive.writestr("figures/captions.txt", "".join(captions))
    return download(buffer.getvalue(), f"{stem}.zip", "application/zip")


def _workbook(report: AgreementReport, methods: str, tables: list[Table]) -> bytes:
    about: list[list[Any]] = [
        ["About", ""],
        ["Study", report["study"] + " (fictional reports, model-labelled)" * report["fictional"]],
        ["Task", report["analysis"]["task"]],
        ["Date", report["date"]],
        ["Sample", report["sample"]["name"] if report["sample"] else "all reports"],
        ["Limited to", report["where"]],
        ["Answers", report["kind"]],
        ["Reports withheld by blinding", report["withheld"]],
        ["Methods", methods],
        *([table.key, f"{table.title}. {table.note}"] for table in tables),
    ]
    return xlsx_bytes({**{table.key: _wide_rows(table) for table in tables}, "about": about})


def _wide_rows(table: Table) -> Iterator[list[Any]]:
    """The table as on the page, with two more columns for each interval."""
    ranged = [any(line.entries[i].estimate for line in table.lines) for i in range(len(table.columns) - 1)]
    header = table.columns[:1]
    for name, has_interval in zip(table.columns[1:], ranged, strict=True):
        header += [name, f"{name} low", f"{name} high"] if has_interval else [UNITS.get(name, name)]
    yield [*header, "Notes"]
    for line in table.lines:
        row: list[Any] = [line.title]
        for entry, has_interval in zip(line.entries, ranged, strict=True):
            ends = [entry.estimate["low"], entry.estimate["high"]] if entry.estimate else [None, None]
            row += [entry.value, *ends] if has_interval else [entry.value]
        notes = dict.fromkeys([line.remark, *(entry.why for entry in line.entries)])
        yield [*row, " ".join(filter(None, notes))]


def _long_rows(tables: list[Table], left_out: list[str]) -> Iterator[list[Any]]:
    """A row for each number of every table, for R or SPSS."""
    yield ["table", "row", "measure", "value", "low", "high", "reports", "note"]
    for table in tables:
        for line in table.lines:
            name = " / ".join(
                filter(None, [line.title, *(entry.text for entry in line.entries[: table.worded])])
            )
            for column, entry in list(zip(table.columns[1:], line.entries, strict=True))[table.worded :]:
                found = entry.estimate
                rest = [found["low"], found["high"], found["reports"], found["why"]] if found else [None] * 4
                if entry.text:
                    yield [table.key, name, UNITS.get(column, column), entry.value, *rest]
    for sentence in left_out:
        yield ["left-out", None, None, None, None, None, None, sentence]
