"""A chart as a file for a manuscript: dark on white, with no links and no need of a style sheet."""

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.charts.shapes import Chart


def svg_file(chart: Chart) -> str:
    drawing = render_to_string("charts/chart.svg", {"chart": chart, "standalone": True})
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{drawing.strip()}\n'


def svg_response(chart: Chart, name: str = "") -> HttpResponse:
    """`name` is the file's name without `.svg`; the chart's title by default."""
    filename = f"{slugify(name or chart.title) or 'figure'}.svg"
    disposition = content_disposition_header(True, filename) or "attachment"
    return HttpResponse(
        svg_file(chart),
        content_type="image/svg+xml; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
