"""The formatting in force at one place of an RTF document. A group's end restores what it began with."""

from typing import Any, NamedTuple

from annotator.formats.documents.page import LEAST_RAISE, PATTERNED, Look
from annotator.formats.documents.rtf.groups import Word
from annotator.formats.documents.rtf.header import Header

_SWITCHES = {
    "deleted": "deleted",
    "mvf": "deleted",
    "strike": "struck",
    "striked": "double_struck",
    "v": "hidden",
    "super": "raised",
}


class State(NamedTuple):
    look: Look = Look()
    font: int | None = None
    highlight: str = ""
    shading: str = ""
    """The paragraph's."""
    depth: int = 0
    """In how many tables the paragraph lies."""

    def after(self, word: Word, header: Header) -> "State":
        number = word.number or 0
        match word.name:
            case name if name in _SWITCHES:
                return self._set(**{_SWITCHES[name]: word.on})
            case "sub" | "nosupersub" | "dn":
                return self._set(raised=False) if word.on else self
            case "up":
                return self._set(raised=word.number is None or number >= LEAST_RAISE)
            case "cf":
                return self._set(colour=header.colour(number))
            case "f":
                return self._replace(font=number)
            case "highlight" | "cb" | "chcbpat":
                return self._replace(highlight=header.background(number))
            case "cbpat":
                return self if self.shading == PATTERNED else self._replace(shading=header.background(number))
            case "shading" | "chshdng" if number:
                return self._replace(shading=PATTERNED)
            case "plain":
                return State(shading=self.shading, depth=self.depth)
            case "pard":
                return self._replace(shading="", depth=0)
            case "intbl":
                return self._replace(depth=max(1, self.depth))
            case "itap":
                return self._replace(depth=max(0, number))
            case "s" | "cs":
                state = self
                for styled in header.style(word.name, number):
                    state = state.after(styled, header)
                return state
        return self

    def _set(self, **changes: Any) -> "State":
        return self._replace(look=self.look._replace(**changes))
