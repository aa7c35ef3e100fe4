import socket
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.urls import reverse

from annotator.actions.people import invite
from annotator.hosting import server
from annotator.hosting.warming import kept_warm
from annotator.management.base import RadloomCommand
from annotator.queries.access import has_administrator


class Command(RadloomCommand):
    help = "Start the web server and a worker for background jobs."
    computes = False
    in_background = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument(
            "--port", type=int, default=8000, help="%(default)s unless given; 0 is any free one"
        )
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `worker` commands")

    def run(self, **options: Any) -> None:
        with server.listen(options["host"], options["port"]) as listener:
            start = {"url": server.origin_of(listener) + reverse("home"), **self.prepare(listener)}
            if not server.is_private(listener) and not settings.SESSION_COOKIE_SECURE:
                self.stderr.write(
                    "Warning: reports and passwords cross the network unencrypted. "
                    "Put a TLS proxy in front and set RADLOOM_URL."
                )
            with nullcontext() if options["no_worker"] else server.supervised_worker(), kept_warm():
                server.serve(listener, ready=lambda: self.show(start, as_json=options["json"]))

    def prepare(self, listener: socket.socket) -> dict[str, Any]:
        """What people need in order to sign in."""
        if has_administrator():
            return {}
        return {
            "first_administrator": server.origin_of(listener) + reverse("welcome", args=[invite(user=None)])
        }

    def describe(self, result: Any) -> str:
        lines = [
            f"Radloom is running at {result['url']}",
            *self.describe_entry(result),
            "Press Ctrl+C to stop.",
        ]
        return "\n\n".join(lines)

    def describe_entry(self, result: dict[str, Any]) -> list[str]:
        link = result.get("first_administrator")
        return (
            [f"To create the first administrator, open this link. It works once.\n  {link}"] if link else []
        )
