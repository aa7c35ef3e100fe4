"""Failures that a user can mend. Their messages are written to be shown as they are."""

from classifier.translation import gettext as _


class InputError(ValueError):
    """The input cannot be used; the message names the cause."""


class TooLittleData(InputError):
    """There are too few labelled reports for what was asked."""


class BadModelFile(InputError):
    """The bytes are not a model that this version can open."""


def require_positive(**parameters: float) -> None:
    """Refuses a learner's parameters where they would fail obscurely, or quietly learn nothing."""
    for name, value in parameters.items():
        if not value > 0:
            message = _("The parameter {name} must be above zero, not {value}.")
            raise InputError(message.format(name=name, value=value))
