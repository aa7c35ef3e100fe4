import os
import signal
import threading
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any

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


def _exit_when(stop: threading.Event) -> None:
    """A job cannot be interrupted from outside, but it survives the end of its process at any moment."""
    stop.wait()
    threading.Timer(5, os._exit, [0]).start()
    with suppress(DatabaseError):
        worker.hand_back()
    os._exit(0)


class Command(RadloomCommand):
    help = "Run background jobs. `serve` starts one worker; start more wherever the database is in reach."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--once", action="store_true", help="stop when no job is waiting")
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> dict[str, int] | None:
        if options["once"]:
            return {"jobs": worker.work_off()}
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        if options["child"]:
            _stop_with_parent(stop)
        else:
            self.stderr.write("Waiting for jobs. Press Ctrl+C to stop.", style_func=str)
        threading.Thread(target=_exit_when, args=[stop]).start()
        try:
            worker.work_until(stop)
        finally:
            stop.set()
        return None

    def describe(self, result: Any) -> str:
        return f"Jobs run: {result['jobs']}."
