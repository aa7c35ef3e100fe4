from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.hosting.backups import restore
from annotator.management.base import RadloomCommand


class Command(RadloomCommand):
    help = "Fill an empty installation from a backup, made on either kind of database."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--replace", action="store_true", help="replace what is there, after backing it up"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        return restore(Path(options["path"]), replace=options["replace"])

    def describe(self, result: Any) -> str:
        kept = f"\nWhat was there before is in {result['replaced']}" if result["replaced"] else ""
        return "Restored. Studies: {studies:,}. Reports: {reports:,}.".format(**result) + kept
