"""Log lines that cannot hold report text, identifiers, search words or one-time links.

A path, an exception's message and another library's words may hold any of those, so none is written. What is
left says where to look: the route's pattern, the exception's type, and the lines of code that led to it.
"""

import logging
import traceback


def _route(record: logging.LogRecord) -> str:
    request = getattr(record, "request", None)
    match = getattr(request, "resolver_match", None)
    route = f"/{match.route}" if match else "an unknown route"
    return f"Status {getattr(record, 'status_code', 500)} for {getattr(request, 'method', '')} {route}"


def causes(error: BaseException | None) -> list[BaseException]:
    """The error, what led to it, and so on."""
    found: list[BaseException] = []
    while error is not None and error not in found:
        found.append(error)
        error = error.__cause__ or error.__context__
    return found


def trace(error: BaseException) -> str:
    """A traceback, with those of its causes, that names each exception's type and leaves out its message."""
    parts = []
    for cause in causes(error):
        kind = type(cause)
        frames = "".join(traceback.format_tb(cause.__traceback__))
        parts.append(f"{kind.__module__}.{kind.__qualname__}, raised here:\n{frames}")
    return "Caused by ".join(parts).rstrip()


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("annotator."):
            message = record.getMessage()
        elif hasattr(record, "request"):
            message = _route(record)
        else:
            message = f"Reported at {record.filename}, line {record.lineno}"
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        error = record.exc_info[1] if record.exc_info else None
        return f"{line}\n{trace(error)}" if error else line
