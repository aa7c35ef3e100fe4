"""Telling a damaged file from a fault of our own."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from classifier.errors import InputError

_OUR_PACKAGES = ("annotator", "classifier")

log = logging.getLogger(__name__)


def _raised_by_us(error: Exception) -> bool:
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return frame.f_globals.get("__name__", "").partition(".")[0] in _OUR_PACKAGES


@contextmanager
def library_errors(message: str) -> Iterator[None]:
    """Parsers let through whatever a damaged file makes them raise, so theirs become `message`.

    What our own code raises stays as it is. Give a library bytes in memory, never a file object of ours, or
    its complaint about that object is laid on the user's file.
    """
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, InputError) or _raised_by_us(error):
            raise
        raise InputError(message) from error


def own_fault(error: Exception) -> str:
    """What to tell the user of an error that no reader expected. Its own message may quote the report."""
    places = [
        f"{name}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (name := frame.f_globals.get("__name__", "")).partition(".")[0] in _OUR_PACKAGES
    ]
    log.error("A reader failed with %s at %s", type(error).__name__, " > ".join(places))
    return (
        "Radloom failed while reading this file, which may well be sound. Save it in another format, "
        f"or tell Radloom's maintainers of {type(error).__name__} at {places[-1]}."
    )
