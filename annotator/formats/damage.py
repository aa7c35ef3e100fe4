"""Telling a damaged file from a fault of our own."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from classifier.errors import InputError
from classifier.translation import gettext as _

_OUR_PACKAGES = ("annotator", "classifier")

logger = logging.getLogger(__name__)


def _is_ours(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package in _OUR_PACKAGES


def _raised_by_us(error: Exception) -> bool:
    frame, _line = list(traceback.walk_tb(error.__traceback__))[-1]
    return _is_ours(frame)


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
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{frame.f_globals['__name__']}:{line}" for frame, line in frames if _is_ours(frame)]
    logger.error("A reader failed with %s at %s", type(error).__name__, " > ".join(places))
    return _(
        "Radloom failed while reading this file, which may well be sound. Save it in another format, "
        "or tell Radloom's maintainers of {error} at {place}."
    ).format(error=type(error).__name__, place=places[-1])
