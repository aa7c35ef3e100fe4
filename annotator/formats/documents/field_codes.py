"""Word's fields, in docx and RTF alike. Most show a stored result; these make their own."""

import re
from dataclasses import dataclass, field

from annotator.formats.documents import typography
from annotator.formats.documents.language_words import DOCUMENT_WORDS
from annotator.formats.documents.page import OBJECT, Look, Paragraph
from annotator.formats.documents.symbol_fonts import UNKNOWN

EMPTY_ANSWER = "\u2002"
"""An unfilled text field shows five of these."""

_SYMBOL = re.compile(r"\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})\b", re.I)
_FONT = re.compile(r'\\f\s*(?:"([^"]*)"|(\S+))', re.I)
_PROMPT = DOCUMENT_WORDS.compile(r"\W*(?:<forms.please> )?<forms.prompt>", re.I)


@dataclass
class Field:
    code: str = ""
    choice: int | None = None
    """A drop-down's entry, or 1 for a ticked box. None where the default holds."""
    default: int | None = None
    """None where the file does not hold the form's data."""
    entries: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        words = self.code[:100].upper().split()
        return words[0] if words else ""

    @property
    def makes_its_result(self) -> bool:
        if self.kind == "FORMCHECKBOX":
            return self.default is not None
        return self.kind == "SYMBOL" or (self.kind == "FORMDROPDOWN" and bool(self.entries))

    def write(self, paragraph: Paragraph, look: Look) -> None:
        """Write what the field shows apart from any stored result."""
        choice = self.default if self.choice is None else self.choice
        if self.kind == "FORMCHECKBOX":
            paragraph.write_plain(UNKNOWN if choice is None else typography.tick_box(choice == 1), look)
        elif self.kind == "FORMDROPDOWN" and choice is not None and 0 <= choice < len(self.entries):
            if not is_prompt(self.entries[choice]):
                paragraph.write_plain(self.entries[choice], look)
        elif symbol := _SYMBOL.match(self.code):
            named = _FONT.search(self.code)
            font = (named[1] or named[2] or "") if named else look.font
            number = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            paragraph.write(character(number), look._replace(font=font))
        elif self.kind in ("EQ", "CONTROL"):
            paragraph.page.leave_out(OBJECT, look)


def is_prompt(text: str) -> bool:
    """Whether a form asks for an answer with these words, as in "Choose an item"."""
    return bool(_PROMPT.match(text))


def character(number: int) -> str:
    """The character of a number that a file gives, which may be that of none."""
    is_character = 0 < number <= 0x10FFFF and not 0xD800 <= number <= 0xDFFF
    return chr(number) if is_character else UNKNOWN
