import io
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annotator.actions.studies import create_study, refuse_if_fictional
from annotator.features.importing.actions.storing import store_records
from annotator.features.importing.queries import listed_problems, reading_for
from annotator.features.moving.actions.opening import open_study
from annotator.formats import validation
from annotator.formats.columns import name_key
from annotator.formats.options import (
    BLANKS,
    DATE_ORDERS,
    GIVERS,
    REPEATS,
    ROLES,
    UNCERTAINS,
    Answering,
    Options,
    Reading,
)
from annotator.formats.preview import look_at
from annotator.formats.record import Item, Notice, Unreadable
from annotator.formats.sniffing import ACCEPTED
from annotator.formats.sources import Source, path_sources, piped_source, read_sources
from annotator.formats.tables.document_index import every_file
from annotator.formats.tables.form_file import FormReading, read_form
from annotator.formats.tables.scheme_file import KINDS, read_scheme
from annotator.formats.tables.study_file import is_study_file
from annotator.management.base import RadloomCommand, progress_bar
from annotator.models import Member, Study
from annotator.models.imports import Import
from annotator.queries.access import study_with_slug
from annotator.tasks.codes.scheme.actions import replace_scheme
from annotator.tasks.codes.scheme.built_in import BUILT_IN
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.actions import set_several_codes
from annotator.tasks.questions.form.actions import bring_form
from classifier.codes.scheme import Scheme
from classifier.errors import InputError
from classifier.progress import Progress
from classifier.questions import KINDS as QUESTION_KINDS
from classifier.text import LANGUAGES

SHOWN = 20
SCHEME_HELP = f"the study's code scheme: a table, Word, PDF or text file, or one of {', '.join(BUILT_IN)}"
ANSWER_HELP = (
    "a column holds WHO's answers to QUESTION, which may be code; WHO may end in :human, :model or :reference"
)
COUNTS = ("imported", "extended", "replaced", "waiting", "unchanged", "unlinkable")


class Command(RadloomCommand):
    help = f"Import reports from files or folders: {ACCEPTED}. The study is created if it is missing."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", help="the study's short name")
        add(
            "paths",
            nargs="+",
            metavar="PATH",
            help="files or folders, or one study file; - reads standard input",
        )
        add("--language", default="", metavar="xx", help=f"{', '.join(LANGUAGES)}; detected if not given")
        add("--scheme", type=Path, metavar="FILE", help=SCHEME_HELP)
        add("--scheme-kind", default="", choices=KINDS, help="whole ACR codes or one tree, if it has no axis")
        add("--questions", type=Path, metavar="FILE", help="the study's form: a table with name and kind")
        add("--several-codes", action="store_true", help="the study takes several codes a report from now on")
        add(
            "--annotator",
            default=Member.LEGACY_NAME,
            metavar="NAME",
            help="who gave a table's codes and answers",
        )
        add("--column", action="append", default=[], metavar="NAME=ROLE", help=f"roles: {', '.join(ROLES)}")
        add(
            "--answer",
            action="append",
            default=[],
            nargs=3,
            metavar=("COLUMN", "QUESTION", "WHO"),
            help=ANSWER_HELP,
        )
        add(
            "--new-question",
            action="append",
            default=[],
            metavar="NAME=KIND",
            help="the kind of a question made for a column",
        )
        add(
            "--blank",
            default="unanswered",
            choices=("unanswered", *BLANKS),
            help="what an empty cell of answers means",
        )
        add("--uncertain", default="", choices=UNCERTAINS, help="what -1 counts as in a yes or no question")
        add("--encoding", default="", help="such as utf-8 or cp1252; detected if not given")
        add("--date-order", default="", choices=DATE_ORDERS, help="for dates such as 01/02/2024")
        add("--repeats", default="", choices=REPEATS, help="for several rows with one identifier")
        add(
            "--index",
            default="",
            metavar="NAME",
            help="the table that gives the documents' dates and identifiers",
        )
        add(
            "--leave-out",
            action="append",
            default=[],
            metavar="NAME",
            help="a file of a folder or zip to pass over",
        )
        add(
            "--replace-answered",
            action="store_true",
            help="take later versions even of reports that people have answered",
        )
        add("--drop-identifying", action="store_true", help="drop columns such as name and birth date")
        add("--mask-text", action="store_true", help="mask what looks identifying in the text")

    def handle(self, *args: Any, **options: Any) -> None:
        self.unreadable: list[Unreadable] = []
        super().handle(*args, **options)
        if self.unreadable:
            first, *others = self.unreadable
            raise CommandError(f"{first} ({len(others)} more could not be read.)" if others else str(first))

    def run(self, **options: Any) -> Any:
        chosen = _options(options)
        validation.check_name(options["annotator"])
        sources = _sources(options["paths"])
        if len(sources) == 1 and _is_study_file(sources[0]):
            return self._open_study(sources[0], options)
        _check_files(sources, chosen)
        _check_columns(sources, chosen)
        study = study_with_slug(options["study"])
        scheme, warnings = _scheme(options, study)
        form = _form(options["questions"])
        study = study or create_study(slug=options["study"])
        refuse_if_fictional(study)
        if scheme:
            warnings += replace_scheme(study=study, scheme=scheme)
        remarks = [Notice(options["scheme"].name, warning) for warning in warnings]
        if form:
            about_form = bring_form(study=study, reading=form)
            remarks += [Notice(options["questions"].name, warning) for warning in about_form]
        if options["several_codes"] and (count := set_several_codes(study=study, several=True)):
            self._tell(f"The further codes of {count:,} answers that were imported before count from now on.")
        reading = reading_for(study, chosen)
        with progress_bar("Importing") as watch:
            batch = store_records(
                study=study,
                records=chain(remarks, self._watched(sources, reading, watch)),
                name=", ".join(Path(path).name or path for path in validation.storable(options["paths"])),
                annotator=options["annotator"].strip() or Member.LEGACY_NAME,
                replace_answered=options["replace_answered"],
            )
        return self._result(batch, everything=options["json"])

    def _open_study(self, source: Source, options: dict[str, Any]) -> dict[str, Any]:
        sets_up = options["scheme"] or options["several_codes"] or options["questions"]
        if sets_up or _options(options) != Options() or options["annotator"] != Member.LEGACY_NAME:
            raise InputError("A study file is opened as it is, so it takes no options. Leave them out.")
        with source.open() as file, progress_bar("Opening") as watch:
            study = open_study(file=file, slug=options["study"], progress=watch)
        self._tell("The study has no logins yet. An administrator can open it, and invite its people again.")
        counts = dict.fromkeys(COUNTS, 0) | {"imported": study.report_count}
        no_problems: list[Any] | int = [] if options["json"] else 0
        return {**counts, "rejected": no_problems, "warnings": no_problems}

    def _watched(self, sources: list[Source], reading: Reading, watch: Progress) -> Iterator[Item]:
        for number, item in enumerate(read_sources(sources, reading)):
            if isinstance(item, Unreadable):
                self.unreadable.append(item)
            if number % 500 == 0:
                watch(int(100 * reading.share), 100)
            yield item

    def _result(self, batch: Import, *, everything: bool) -> dict[str, Any]:
        rejected, warnings = listed_problems(batch, rejected=True), listed_problems(batch, rejected=False)
        self._tell_problems("Rejected", rejected[:SHOWN], batch.rejected)
        self._tell_problems("Warning", warnings[:SHOWN], batch.warned)
        return {
            **{name: getattr(batch, name) for name in COUNTS},
            "rejected": list(rejected) if everything else batch.rejected,
            "warnings": list(warnings) if everything else batch.warned,
        }

    def _tell_problems(self, label: str, first: Iterable[Mapping[str, Any]], count: int) -> None:
        # The first unreadable file is told last, as the command's error.
        told_last = self.unreadable[0].as_json() if self.unreadable else None
        for problem in first:
            if problem != told_last:
                self._tell(f"{label}: {problem['where']}: {problem['reason']}")
        if count > SHOWN:
            self._tell(f"… and {count - SHOWN:,} more. --json and the study's Import page list them all.")

    def _tell(self, line: str) -> None:
        # A file's cells must not be able to steer the terminal.
        self.stderr.write("".join(c if c.isprintable() else " " for c in line), style_func=str)

    def describe(self, result: Any) -> str:
        text = "{imported:,} imported, {unchanged:,} unchanged, {rejected:,} rejected, {warnings:,} warnings."
        if result["extended"]:
            text += " {extended:,} of those imported only added answers to a report that was there."
        if result["replaced"]:
            text += " {replaced:,} of those imported gave a report its later text."
        if result["waiting"]:
            text += " {waiting:,} wait for a lead's decision, under Later versions on the Import page."
        if result["unlinkable"]:
            text += " {unlinkable:,} have no findings or no conclusion: they can be coded but not linked."
        return text.format(**result)


def _is_study_file(source: Source) -> bool:
    try:
        with source.open() as file:
            file.seek(0)
            return is_study_file(file.read(4096))
    except OSError:
        # The import says what is wrong with it.
        return False


def _scheme(options: dict[str, Any], study: Study | None) -> tuple[Scheme | None, list[str]]:
    if not options["scheme"]:
        return None, []
    if not options["scheme"].is_file() and (name := str(options["scheme"]).lower()) in BUILT_IN:
        built_in = BUILT_IN[name].load()
        # A study that has the ACR scheme keeps its own titles, or its own copy of the Index.
        stays = built_in.is_acr and (study is None or scheme_of(study).is_acr)
        return None if stays else built_in, []
    if not options["scheme"].exists():
        message = f'There is no scheme file "{options["scheme"]}". Built in are: {", ".join(BUILT_IN)}.'
        raise InputError(message)
    with options["scheme"].open("rb") as file:
        current = scheme_of(study) if study else None
        return read_scheme(file, options["scheme"].name, kind=options["scheme_kind"], current=current)


def _form(path: Path | None) -> FormReading | None:
    if path is None:
        return None
    if not path.exists():
        raise InputError(f'There is no file of questions "{path}".')
    # It may be a pipe, in which a reader cannot go back.
    return read_form(io.BytesIO(path.read_bytes()), path.name)


def _options(options: dict[str, Any]) -> Options:
    columns = {}
    for choice in options["column"]:
        name, _, role = choice.rpartition("=")
        if not name or not role:
            raise InputError(
                f'--column takes a column\'s name and its role, as in Referto=text, not "{choice}".'
            )
        columns[name] = role
    names = ("encoding", "date_order", "language", "repeats", "drop_identifying", "mask_text", "index")
    return Options(
        columns,
        left_out=options["leave_out"],
        **_answer_options(options),
        **{name: options[name] for name in names},
    )


def _answer_options(options: dict[str, Any]) -> dict[str, Any]:
    answers, new_questions = {}, {}
    for column, question, who in options["answer"]:
        name, colon, giver = who.rpartition(":")
        if not colon or giver not in GIVERS:
            name, giver = who, ""
        validation.check_name(name)
        answers[column] = Answering.by(question.strip(), name.strip(), giver)._asdict()
    for choice in options["new_question"]:
        name, _, kind = choice.rpartition("=")
        if not name or kind not in QUESTION_KINDS:
            kinds = ", ".join(QUESTION_KINDS)
            raise InputError(
                f'--new-question takes a name and one of {kinds}, as in Grade=ordinal, not "{choice}".'
            )
        new_questions[name] = {"kind": kind}
    blank = options["blank"] if options["blank"] in BLANKS else ""
    return {
        "answers": answers,
        "new_questions": new_questions,
        "blank": blank,
        "uncertain": options["uncertain"],
    }


def _check_files(sources: list[Source], options: Options) -> None:
    if named := [name for name in (*options.left_out, options.index) if name]:
        found = [source.name for source in every_file(sources)]
        for name in named:
            if name not in found:
                raise InputError(f'There is no file "{name}" to import. There are: {", ".join(found)[:500]}.')


def _check_columns(sources: list[Source], options: Options) -> None:
    """A misspelt `--column name=drop` must not let the names in."""
    if not options.columns and not options.answers:
        return
    reading = Reading(options)
    look_at(sources, reading)
    found = set(map(name_key, reading.columns))
    for name in (*options.columns, *options.answers):
        if found and name_key(name) not in found:
            raise InputError(f'There is no column "{name}". There are: {", ".join(reading.columns)[:500]}.')


def _sources(paths: list[str]) -> list[Source]:
    files = path_sources([Path(path) for path in paths if path != "-"])
    return [*files, piped_source(sys.stdin.buffer)] if "-" in paths else files
