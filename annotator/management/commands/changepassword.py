import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from annotator.actions.people import close_other_ways_in
from annotator.models import User


class Command(changepassword.Command):
    help = "Set a login's password, and revoke its tokens."

    def handle(self, *args: Any, **options: Any) -> str | None:
        said = super().handle(*args, **options)
        close_other_ways_in(user=User.objects.get(username=options["username"] or getpass.getuser()))
        return said
