"""The parts of an HTML page that show more than their text: controls, lists, tall cells and equations."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from annotator.formats import limits
from annotator.formats.documents import equations
from annotator.formats.documents.field_codes import is_prompt
from annotator.formats.documents.numerals import numeral
from annotator.formats.documents.typography import Cell, tick_box
from annotator.formats.office_package import integer
from classifier.errors import InputError
from classifier.translation import gettext as _

_NO_ANSWER = ("hidden", "password", "submit", "reset", "button", "image", "file")
_NUMERALS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
}
# MathML's constructions and their parts, by the names that `equations` knows.
_FORMULAS = {
    "mfrac": ("f", ["num", "den"]),
    "msup": ("sSup", ["e", "sup"]),
    "msubsup": ("sSubSup", ["e", "sub", "sup"]),
    "mroot": ("rad", ["e", "deg"]),
}


def answer(control: LexborNode) -> str:
    """The value of an <input> or a <select>. A placeholder is no answer."""
    attributes = control.attributes
    if control.tag == "select":
        return ", ".join(filter(None, map(_option_text, _chosen(control))))
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return tick_box("checked" in attributes)
    return "" if kind in _NO_ANSWER else attributes.get("value") or ""


def _chosen(select: LexborNode) -> list[LexborNode]:
    options = select.css("option")
    chosen = [option for option in options if "selected" in option.attributes]
    if "multiple" in select.attributes:
        return chosen
    if chosen or integer(select.attributes.get("size")) > 1:
        return chosen[-1:]
    return [option for option in options if "disabled" not in option.attributes][:1]


def _option_text(option: LexborNode) -> str:
    attributes = option.attributes
    text = " ".join((attributes.get("label") or option.text()).split())
    has_no_value = "value" in attributes and not attributes["value"]
    asks = text.startswith(("-", "–", "—")) or text.endswith(("...", "…")) or is_prompt(text)
    return "" if has_no_value and (asks or "disabled" in attributes) else text


class Items:
    """Counts the items of one list."""

    def __init__(self, node: LexborNode, list_style: str) -> None:
        attributes = node.attributes
        self._is_numbered = node.tag == "ol" or list_style in (*_NUMERALS, "decimal")
        self._is_unmarked = "none" in list_style
        self._numerals = _NUMERALS.get(list_style or attributes.get("type") or "", "decimal")
        self._step = -1 if "reversed" in attributes else 1
        first = sum(child.tag == "li" for child in node.iter()) if self._step < 0 else 1
        self._next = integer(attributes.get("start"), first)

    def marker(self, item: LexborNode) -> str:
        number = integer(item.attributes.get("value"), self._next)
        self._next = number + self._step
        if self._is_unmarked:
            return ""
        return f"{numeral(number, self._numerals)}." if self._is_numbered else "-"


class _Reach(NamedTuple):
    last_row: int
    width: int


class Grid:
    """HTML leaves out the cells that one above reaches down into."""

    def __init__(self) -> None:
        self.rows: list[list[Cell]] = []
        self._column = self._size = 0
        self._reaching: dict[int, _Reach] = {}
        """The latest cell that starts in each column."""

    def start_row(self) -> None:
        self.rows.append([])
        self._column = 0
        self._fill()

    def add(self, text: str, width: int, height: int) -> None:
        width = max(1, width)
        self._reaching[self._column] = _Reach(last_row=len(self.rows) + height - 1, width=width)
        self.rows[-1].append(Cell(text, width))
        self._column += width
        self._fill()

    def _fill(self) -> None:
        while tall := self._reaching.get(self._column):
            if tall.last_row < len(self.rows):
                break
            self.rows[-1].append(Cell("", tall.width, continues=True))
            self._column += tall.width
            self._size += 1
            if self._size > limits.DOCUMENT_PARTS:
                raise InputError(_(limits.TOO_INTRICATE))


def formula(node: LexborNode, depth: int = 0) -> str:
    """MathML."""
    children = [
        child for child in node.iter() if child.is_element_node and "annotation" not in (child.tag or "")
    ]
    if not children or depth > limits.DOCUMENT_NESTING:
        return node.text().strip()
    texts = [formula(child, depth + 1) for child in children]
    if node.tag == "msqrt":
        return equations.formula("rad", [("e", "".join(texts))], {})
    if node.tag in _FORMULAS:
        kind, names = _FORMULAS[node.tag]
        return equations.formula(kind, list(zip(names, texts, strict=False)), {})
    return "".join(texts)
