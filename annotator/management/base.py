"""What Radloom's commands share: `--json`, plain failures, and progress on stderr."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError
from tqdm import tqdm

from annotator.cli import explain
from annotator.hosting.database import prepare_database
from annotator.hosting.parallel import computing
from annotator.jobs.run import Stopped
from annotator.models import Study
from annotator.queries.access import whole_studies
from annotator.tasks.base import TASKS
from classifier.errors import InputError
from classifier.progress import Progress

NICENESS = 10


class RadloomCommand(BaseCommand):
    """Subclasses write `run`, which returns what `--json` prints, and `describe`, which words it."""

    # Whether `run` may reach a learner, whose steps are then spread over processes or the cluster.
    computes = True
    # Whether it gives way to the web server when both want a processor.
    in_background = True
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color"
    }  # fmt: skip

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
        return parser

    def run(self, **options: Any) -> Any:
        raise NotImplementedError

    def describe(self, result: Any) -> str:
        return "" if result is None else str(result)

    def show(self, result: Any, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(json.dumps(result, allow_nan=False))
        elif text := self.describe(result):
            self.stdout.write(text)
        self.stdout.flush()

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            prepare_database()
            with computing() if self.computes else nullcontext():
                result = self.run(**options)
        except BrokenPipeError:
            raise
        except (InputError, DatabaseError, OSError) as error:
            raise CommandError(explain(error)) from error
        except Stopped as error:
            raise CommandError("The job was cancelled.") from error
        if result is not None:
            self.show(result, as_json=options["json"])

    def run_from_argv(self, argv: list[str]) -> None:
        """As Django's, but a failure is left to `cli.main`, which does not put "CommandError" before it."""
        self._called_from_command_line = True
        options = self.create_parser(argv[0], argv[1]).parse_args(argv[2:])
        if self.in_background and hasattr(os, "nice"):
            os.nice(NICENESS)
        self.execute(**vars(options))


def add_study_and_task(parser: ArgumentParser) -> None:
    parser.add_argument("study", help="the study's short name")
    parser.add_argument("--task", choices=list(TASKS), required=True)


def study_named(slug: str) -> Study:
    if study := whole_studies().filter(slug=slug).first():
        return study
    known = ", ".join(whole_studies().order_by("slug").values_list("slug", flat=True)[:20])
    raise InputError(
        f'There is no study "{slug}". ' + (f"There are: {known}." if known else "Import reports first.")
    )


def study_and_task(options: Mapping[str, Any]) -> tuple[Study, str]:
    """Those of `add_study_and_task`, if the study is set up for the task."""
    study = study_named(options["study"])
    TASKS[options["task"]].check_set_up(study)
    return study, options["task"]


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on stderr, where that is a terminal."""
    with tqdm(desc=title, file=sys.stderr, disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
