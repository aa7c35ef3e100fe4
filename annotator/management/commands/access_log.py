from argparse import ArgumentParser
from datetime import date
from typing import Any

from annotator.formats.tables.writing import csv_chunks
from annotator.management.base import RadloomCommand
from annotator.queries.access_log import accesses, table


class Command(RadloomCommand):
    help = "Print who opened, exported or erased which reports, as CSV. Erased studies are included."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", help="only this study")
        parser.add_argument("--person", default="", help="only this login name")
        parser.add_argument("--report", default="", help="only the report with this identifier")
        parser.add_argument("--since", type=date.fromisoformat, metavar="YYYY-MM-DD")
        parser.add_argument("--until", type=date.fromisoformat, metavar="YYYY-MM-DD")

    def run(self, **options: Any) -> list[dict[str, str]] | None:
        filters = {name: options[name] for name in ("person", "report", "since", "until")}
        rows = table(accesses(options["study"], **filters))
        if options["json"]:
            header = next(rows)
            return [dict(zip(header, row, strict=True)) for row in rows]
        for chunk in csv_chunks(rows):
            self.stdout.write(chunk.decode("utf-8-sig").replace("\r\n", "\n"), ending="")
        return None
