from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from annotator.actions import people
from annotator.management.base import RadloomCommand
from annotator.queries.access import login_named
from classifier.errors import InputError


class Command(RadloomCommand):
    help = "Print a one-time link by which someone chooses a password."
    computes = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the login name")
        parser.add_argument(
            "--administrator",
            action="store_true",
            help="make the login an administrator's, creating it if new",
        )

    @transaction.atomic
    def run(self, **options: Any) -> dict[str, str]:
        name = options["name"]
        user = people.make_administrator(name=name) if options["administrator"] else login_named(name)
        if user is None:
            raise InputError(
                f'There is no login "{name}". A lead adds people to a study; --administrator makes a new one.'
            )
        people.untie_from_provider(user=user)
        origin = settings.PUBLIC_URL.origin if settings.PUBLIC_URL else "http://127.0.0.1:8000"
        return {"name": user.username, "link": origin + reverse("welcome", args=[people.invite(user=user)])}

    def describe(self, result: Any) -> str:
        return f"This link lets {result['name']} choose a password, once:\n{result['link']}"
