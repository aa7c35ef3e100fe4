"""The one write that only the demonstration makes."""

from annotator.models import Study

LOGINS_SETTING = "demo_logins"


def mark_as_demonstration(*, study: Study, logins: list[str]) -> None:
    """`logins` are the names whose passwords are shown at each start."""
    study.settings[LOGINS_SETTING] = logins
    study.save(update_fields=["settings"])
