from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotator.hosting.backups import back_up
from annotator.management.base import RadloomCommand


class Command(RadloomCommand):
    help = "Write everything to one file, while people go on working. The file is not encrypted."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="the file to write, or a folder to write a dated file in")

    def run(self, **options: Any) -> dict[str, Any]:
        path = Path(options["path"])
        return back_up(path / f"radloom-{timezone.now():%Y%m%d-%H%M%S}.radloom" if path.is_dir() else path)

    def describe(self, result: Any) -> str:
        return "Backed up to {path}. Studies: {studies:,}. Reports: {reports:,}.".format(**result)
