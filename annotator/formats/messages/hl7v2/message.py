"""One message's fields, components and escapes."""

import re

from annotator.formats.encodings import decode
from classifier.caches import remember
from classifier.errors import InputError
from classifier.translation import gettext as _

Segment = list[str]
"""Its name, then its fields as they were sent, each at its own number."""

_FORMATTING = {".br": "\n", ".ce": "\n", ".sp": "\n\n", ".sk": " "}
# "About 5 mm", where a sender who escapes nothing has not meant a new line. "2. " opens one.
_ABOUT = re.compile(r"(?<=[ (])~(?= ?\d)(?! ?\d\d?[.)] )")
# Markup has no use for a line break before a figure, and RTF writes a hard space as \~.
_BREAK_IN_MARKUP = re.compile(rf"(?!{_ABOUT.pattern})(?<!\\)~")
# Stands for a delimiter that the message does without.
_UNUSED = "\uffff"


def at(values: list[str], index: int) -> str:
    value = values[index] if index < len(values) else ""
    return "" if value == '""' else value


@remember(500)
def _escapes(escape: str) -> re.Pattern[str]:
    mark, byte = re.escape(escape), "[0-9A-Fa-f]{2}"
    # The bytes of one letter may each have an escape of their own.
    hexadecimal = rf"X(?:{byte})++(?:{mark}{mark}X(?:{byte})++(?={mark}))*+"
    return re.compile(
        rf"{mark}([FSTREHNP]|{hexadecimal}|[CM][0-9A-Fa-f]{{4,6}}|Z\w{{1,20}}"
        rf"|\.(?i:br|sp|fi|nf|in|ti|sk|ce) ?[+-]?\d{{0,3}}){mark}"
    )


class Message:
    def __init__(self, segments: list[str], codec: str = "") -> None:
        self.bar = segments[0][3:4]
        if not self.bar or not segments[0].startswith("MSH"):
            raise InputError(
                _("The MSH segment is damaged. Check the encoding, or export the message again.")
            )
        self.segments = [segment.split(self.bar) for segment in segments]
        self.header = self.segments[0]
        marks = self.header[1].ljust(4, _UNUSED)[:4]
        if len(set(marks[:3])) < 3:
            raise InputError(_("The MSH segment is damaged. Export the message again."))
        self.caret, self.repeat, self.escape, self.ampersand = tuple(marks)
        # MSH-1 is the bar itself.
        self.header.insert(1, self.bar)
        self.codec = codec
        self.escapes = _escapes(self.escape)
        self.delimiters = {
            "F": self.bar,
            "S": self.caret,
            "T": self.ampersand,
            "R": self.repeat,
            "E": self.escape,
            "P": "#",
        }

    def part(self, segment: Segment, number: int, component: int = 1) -> str:
        return self.component(at(segment, number), component)

    def component(self, field: str, number: int = 1) -> str:
        """A component of a field's first repetition."""
        components = field.partition(self.repeat)[0].split(self.caret)
        return self.unescape(at(components, number - 1).partition(self.ampersand)[0]).strip()

    def repetitions(self, field: str) -> list[list[str]]:
        """The components of each. Subcomponents stay joined, since senders forget to escape an ampersand."""
        return [self.components(value) for value in field.split(self.repeat) if value]

    def components(self, value: str) -> list[str]:
        return ["" if part == '""' else self.unescape(part).strip() for part in value.split(self.caret)]

    def lines(self, value: str) -> str:
        """Text, in which each repetition is a line."""
        escape = self.escape
        if escape in value:
            # Before version 2.3 a component separator ended each line of formatted text.
            value = value.replace(f"{self.caret}{escape}.", f"{escape}.")
            value = self._without_doubled_marks(value)
        if self.repeat in value:
            value = self._with_line_breaks(value)
        text = self.unescape(value)
        # An interface engine on the way may have escaped the escapes.
        if escape in text and f"{escape}.br{escape}" in text:
            text = self.unescape(text)
        return text

    def _without_doubled_marks(self, value: str) -> str:
        """Some senders double the marks of a line break. Between two other escapes it only looks so."""
        single = f"{self.escape}.br{self.escape}"
        doubled = f"{self.escape}{single}{self.escape}"
        either = f"{self.escapes.pattern}|{re.escape(doubled)}"
        return re.sub(either, lambda found: found[0] if found[1] else single, value)

    def _with_line_breaks(self, value: str) -> str:
        if self.repeat != "~":
            return value.replace(self.repeat, "\n")
        if value.lstrip().startswith(("{\\rtf", "{\\E\\rtf", "<")):
            return _BREAK_IN_MARKUP.sub("\n", value)
        all_mean_about = value.count("~") == len(_ABOUT.findall(value))
        return value if all_mean_about else value.replace("~", "\n")

    def unescape(self, text: str) -> str:
        """A backslash that opens no known escape is text, as in L4\\L5."""
        return self.escapes.sub(self._unescaped, text) if self.escape in text else text

    def _unescaped(self, match: re.Match[str]) -> str:
        code = match[1]
        if code[0] == "X":
            data = bytes.fromhex(code.replace(self.escape, "").replace("X", "")).replace(b"\0", b"")
            return data.decode() if data.isascii() else decode(data, self.codec)[0]
        return self.delimiters.get(code) or _FORMATTING.get(code[:3].lower(), "")
