"""Joining messages that were sent in pieces (DSC and MSH-14), and segments likewise (ADD)."""

from collections.abc import Iterable, Iterator

from annotator.formats import limits
from annotator.formats.messages.hl7v2.framing import RawMessage, check_size
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# What a continuation may say again before it goes on, and the fields that tell whether it is the same.
_REPEATED = {"PID": slice(2, 4), "ORC": slice(2, 4), "OBR": slice(2, 4), "TXA": slice(12, 13)}
_NO_CONTINUATION = gettext_noop(
    "The message is continued in another (DSC), which is not in this file. Check that the text is whole."
)


def _pointer(message: RawMessage) -> str:
    """What names the next piece, in a DSC segment at the end."""
    segment = message.segments[-1].split(message.bar, 3)
    # An interactive continuation only offers more answers to a query.
    is_interactive = len(segment) > 2 and segment[2] == "I"
    return segment[1].strip() if segment[0] == "DSC" and not is_interactive else ""


class _Continuations:
    """Pieces of messages that wait for the rest, which may come later in the file or earlier."""

    def __init__(self) -> None:
        self.starts: dict[str, RawMessage] = {}
        self.rests: dict[str, RawMessage] = {}
        self.sizes: dict[int, int] = {}
        self.size = 0

    def add(self, message: RawMessage) -> Iterator[RawMessage]:
        continues, size = message.header_field(14), message.size
        if continues in self.starts:
            start = self.starts.pop(continues)
            size += self._release(start)
            message = _joined(start, message)
        elif continues and not any(segment.startswith(("OBR", "TXA")) for segment in message.segments):
            message.lacks_start = True
            yield from self._hold(self.rests, continues, message, size)
            return
        while (pointer := _pointer(message)) in self.rests:
            rest = self.rests.pop(pointer)
            size += self._release(rest)
            message = _joined(message, rest)
        if pointer:
            yield from self._hold(self.starts, pointer, message, size)
        else:
            yield message

    def _hold(
        self, waiting: dict[str, RawMessage], key: str, message: RawMessage, size: int
    ) -> Iterator[RawMessage]:
        check_size(size)
        if self.size + size > limits.DOCUMENT_BYTES:
            yield from self.give_up()
        if key in waiting:
            self._release(waiting[key])
            yield _unfinished(waiting[key])
        waiting[key] = message
        self.sizes[message.number] = size
        self.size += size

    def _release(self, message: RawMessage) -> int:
        size = self.sizes.pop(message.number)
        self.size -= size
        return size

    def give_up(self) -> Iterator[RawMessage]:
        for waiting in (self.starts, self.rests):
            for message in waiting.values():
                self._release(message)
                yield _unfinished(message)
            waiting.clear()


def _unfinished(message: RawMessage) -> RawMessage:
    message.warnings.append(_(_NO_CONTINUATION))
    return message


def _joined(start: RawMessage, rest: RawMessage) -> RawMessage:
    start.segments.pop()
    start.warnings += rest.warnings
    own = 1
    while own < len(rest.segments) and _is_said_again(rest.segments[own], start):
        own += 1
    start.context.update(rest.context)
    start.segments += rest.segments[own:]
    return start


def _is_said_again(segment: str, start: RawMessage) -> bool:
    name = segment[:3]
    if name not in _REPEATED:
        return name in ("SFT", "EVN", "PD1", "PV1", "PV2")
    before, fields = start.context.get(name, ""), _REPEATED[name]
    return before.split(start.bar)[fields] == segment.split(start.bar)[fields]


def _with_additions(message: RawMessage) -> RawMessage:
    """An ADD segment carries on the one before it, in the middle of a word if need be."""
    pieces: list[list[str]] = []
    for segment in message.segments:
        if segment.startswith("ADD"):
            pieces[-1].append(segment[4:])
        else:
            pieces.append([segment])
    message.segments = ["".join(segment) for segment in pieces]
    return message


def whole_messages(fragments: Iterable[RawMessage]) -> Iterator[RawMessage]:
    continuations = _Continuations()
    for fragment in fragments:
        yield from map(_with_additions, continuations.add(fragment))
    yield from map(_with_additions, continuations.give_up())
