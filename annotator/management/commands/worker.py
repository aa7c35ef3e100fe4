import os
import signal
import threading
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any, NoReturn

from django.db import DatabaseError

from annotator.jobs import worker
from annotator.management.base import RadloomCommand


def _stop_with_parent(stop: threading.Event) -> None:
    # On Windows a pending read of standard input stalls the loading of libraries, so a copy is read.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        with suppress(OSError):
            os.read(pipe, 1)
        stop.set()

    threading.Thread(target=watch, daemon=True).start()


def _exit(status: int) -> NoReturn:
    """A job cannot be interrupted from outside, but it survives the end of its process at any moment."""
    threading.Timer(5, os._exit, [status]).start()
    with suppress(DatabaseError):
        worker.hand_back()
    os._exit(status)


class Command(RadloomCommand):
    help = "Run background jobs. `serve` starts one worker; start more wherever the database is in reach."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--once", action="store_true", help="stop when no job is waiting")
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> dict[str, int]:
        if options["once"]:
            return {"jobs": worker.work_off()}
        stop = threading.Event()
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: signals.append(number))
        if options["child"]:
            _stop_with_parent(stop)
        else:
            self.stderr.write("Waiting for jobs. Press Ctrl+C to stop.", style_func=str)
        worker.start_lanes(stop)
        # A signal's handler must take no lock, and on Windows an endless wait cannot be interrupted.
        while not signals and not stop.wait(0.2):
            pass
        stop.set()
        _exit(0 if signals else 1)

    def describe(self, result: Any) -> str:
        return f"Jobs run: {result['jobs']}."
