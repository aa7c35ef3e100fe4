"""Word's fields, in docx and RTF alike. Most show a stored result; these make their own."""

import re
from dataclasses import dataclass, field

from annotator.formats.documents import typography
from annotator.formats.documents.page import OBJECT, Look, Paragraph

EMPTY_ANSWER = "\u2002"
"""An unfilled text field shows five of these."""

_SYMBOL = re.compile(r"\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})\b", re.I)
_FONT = re.compile(r'\\f\s*(?:"([^"]*)"|(\S+))', re.I)
_PROMPT = re.compile(r"(?:choose|select) an item\.?", re.I)


@dataclass
class Field:
    code: str = ""
    choice: int | None = None
    """A drop-down's entry, or 1 for a ticked box. None where the default holds."""
    default: int = 0
    entries: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return "".join(self.code[:100].upper().split()[:1])

    @property
    def makes_its_result(self) -> bool:
        return self.kind in ("FORMCHECKBOX", "SYMBOL") or (self.kind == "FORMDROPDOWN" and bool(self.entries))

    def write(self, paragraph: Paragraph, look: Look) -> None:
        """Write what the field shows apart from any stored result."""
        choice = self.default if self.choice is None else self.choice
        if self.kind == "FORMCHECKBOX":
            paragraph.write_plain(typography.tick_box(choice == 1), look)
        elif self.kind == "FORMDROPDOWN" and 0 <= choice < len(self.entries):
            if not _PROMPT.fullmatch(self.entries[choice]):
                paragraph.write_plain(self.entries[choice], look)
        elif symbol := _SYMBOL.match(self.code):
            named = _FONT.search(self.code)
            font = (named[1] or named[2] or "") if named else look.font
            number = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            paragraph.write(character(number), look._replace(font=font))
        elif self.kind in ("EQ", "CONTROL"):
            paragraph.page.leave_out(OBJECT, look)


def character(number: int) -> str:
    """The character of a number that a file gives, which may be that of none."""
    is_character = 0 < number <= 0x10FFFF and not 0xD800 <= number <= 0xDFFF
    return chr(number) if is_character else "\ufffd"
