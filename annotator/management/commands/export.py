import tempfile
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotator.actions.exports import log_export, log_study_file
from annotator.features.moving.queries.writing import study_file_chunks
from annotator.formats.tables import study_file
from annotator.management.base import RadloomCommand, study_named
from annotator.models import Study
from annotator.queries.export_tables import FORMATS, export_chunks, table_names
from classifier.errors import InputError

STUDY = "study"


class Command(RadloomCommand):
    help = "Export a study's reports and answers. --format study moves the whole study."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", help="the study's short name")
        add("--format", choices=(*FORMATS, STUDY), help="by default the ending of --output, or else jsonl")
        add("--output", type=Path, metavar="PATH", help="by default JSONL and CSV go to standard output")
        add(
            "--table",
            choices=table_names(),
            default="",
            help="for CSV and xlsx; wide (see codebook) and pairs have a column per annotator",
        )
        add("--without-key", action="store_true", help="leave the study's secret key out of a study file")

    def run(self, **options: Any) -> Any:
        study, output, table = study_named(options["study"]), options["output"], options["table"]
        ending = output.suffix[1:].lower() if output else ""
        if options["format"] == STUDY or (not options["format"] and f".{ending}" == study_file.ENDING):
            if table:
                raise InputError("--table is for --format csv or xlsx. A study file always holds everything.")
            return self._whole_study(study, output, with_key=not options["without_key"])
        by_default = "csv" if table else "jsonl"
        form = options["format"] or (ending if ending in FORMATS else by_default)
        if table and form == "jsonl":
            raise InputError("--table is for --format csv or xlsx. JSONL always holds everything.")
        if output is None and (form == "xlsx" or (form == "csv" and options["json"])):
            output = Path(f"{study.slug}-{timezone.now():%Y%m%d-%H%M%S}.{form}")
        log_export(study=study, member=None, what=f"{form} {table}".strip())
        chunks = export_chunks(study, None, form=form, table=table)
        if output is None or str(output) == "-":
            self._print(_as_one_list(chunks) if options["json"] and form == "jsonl" else chunks)
            return None
        _write(output, chunks)
        return {"output": str(output), "format": form, "reports": study.report_count}

    def _whole_study(self, study: Study, output: Path | None, *, with_key: bool) -> Any:
        output = output or Path(f"{study.slug}-{timezone.now():%Y%m%d-%H%M%S}{study_file.ENDING}")
        if str(output) == "-":
            raise InputError("A study file is not text. Give --output the name of a file.")
        chunks = study_file_chunks(study, None, with_key=with_key)
        log_study_file(study=study, member=None, with_key=with_key)
        _write(output, chunks)
        return {"output": str(output), "format": STUDY, "reports": study.report_count}

    def _print(self, chunks: Iterable[bytes]) -> None:
        # Bytes where possible, so that the output is UTF-8 whatever the console's code page.
        binary = getattr(self.stdout, "buffer", None)
        for chunk in chunks:
            if binary:
                binary.write(chunk)
            else:
                self.stdout.write(chunk.decode(), ending="")
        self.stdout.flush()

    def describe(self, result: Any) -> str:
        return f"{result['reports']:,} reports were exported to {result['output']}."


def _as_one_list(lines: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, line in enumerate(lines):
        yield b"," + line if number else line
    yield b"]\n"


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    """A failed export leaves no half file, and spares an earlier one of that name."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: --output needs the name of a file in a folder that exists.")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as partial:
        try:
            partial.writelines(chunks)
            partial.close()
            Path(partial.name).replace(path)
        finally:
            partial.close()
            Path(partial.name).unlink(missing_ok=True)
