"""Telling a damaged file from a fault of our own."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from classifier.errors import InputError

_OUR_PACKAGES = ("annotator", "classifier")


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
