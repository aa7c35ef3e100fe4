"""Marks messages for translation in code that may not import Django.

Messages are English until the web application hands over its catalogue. `makemessages` finds these names as it
finds Django's own.
"""

from gettext import NullTranslations
from typing import Protocol


class Catalogue(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, number: int, /) -> str: ...


_catalogue: Catalogue = NullTranslations()


def use(catalogue: Catalogue) -> None:
    global _catalogue
    _catalogue = catalogue


def gettext(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, number: int) -> str:
    return _catalogue.ngettext(singular, plural, number)


def gettext_noop(message: str) -> str:
    """Marks a constant, which is passed to `gettext` where it is shown."""
    return message
