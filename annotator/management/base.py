"""What Radloom's commands share: `--json`, plain failures, and progress on stderr."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from tqdm import tqdm

from annotator.jobs.run import Stopped
from annotator.models import Study, Task
from classifier.errors import InputError
from classifier.progress import Progress


def prepare_database() -> None:
    call_command("migrate", verbosity=0)


class RadloomCommand(BaseCommand):
    """Subclasses write `run`, which returns what `--json` prints, and `describe`, which words it."""

    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
        return parser

    def run(self, **options: Any) -> Any:
        raise NotImplementedError

    def describe(self, result: Any) -> str:
        return "" if result is None else str(result)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            prepare_database()
            result = self.run(**options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except Stopped as error:
            raise CommandError("The job was cancelled.") from error
        except DatabaseError as error:
            raise CommandError(f"The database failed: {str(error).splitlines()[0]}") from error
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            raise CommandError(f"{error.filename or 'The system'}: {error.strerror or error}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        if options["json"] and result is not None:
            self.stdout.write(json.dumps(result, allow_nan=False))
        elif text := self.describe(result):
            self.stdout.write(text)


def add_study_and_task(parser: ArgumentParser) -> None:
    parser.add_argument("study", help="the study's short name")
    parser.add_argument("--task", choices=Task.values, required=True)


def study_named(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    raise InputError(
        f'There is no study "{slug}". ' + (f"There are: {known}." if known else "Import reports first.")
    )


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on stderr, where that is a terminal."""
    with tqdm(desc=title, file=sys.stderr, disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
