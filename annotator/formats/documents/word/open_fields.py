"""The fields of a docx file, whose code and result lie between marks among the ordinary runs."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from annotator.formats import limits
from annotator.formats.documents.field_codes import EMPTY_ANSWER, Field
from annotator.formats.documents.page import Look, Paragraph
from annotator.formats.office_package import integer, is_on, value
from classifier.errors import InputError
from classifier.translation import gettext as _

_LONGEST_CODE = 1000


@dataclass
class _Open:
    field: Field
    look: Look
    in_code: bool = True


class OpenFields:
    def __init__(self) -> None:
        self._open: list[_Open] = []

    @property
    def in_code(self) -> bool:
        return any(entry.in_code for entry in self._open)

    def replaces(self, text: str) -> bool:
        """Whether this piece of a stored result is not what the field shows."""
        if not self._open:
            return False
        field = self._open[-1].field
        return field.makes_its_result or (field.kind == "FORMTEXT" and set(text) == {EMPTY_ANSWER})

    def add_code(self, text: str) -> None:
        if self._open and len(self._open[-1].field.code) < _LONGEST_CODE:
            self._open[-1].field.code += text

    def mark(self, node: Element, paragraph: Paragraph, look: Look) -> None:
        kind = node.get("fldCharType")
        if kind == "begin":
            self._open.append(_Open(_form_field(node), look))
            if len(self._open) > limits.DOCUMENT_NESTING:
                raise InputError(_(limits.TOO_INTRICATE))
        elif self._open:
            entry = self._open[-1]
            ends_code = entry.in_code
            entry.in_code = False
            if ends_code and not self.in_code:
                entry.field.write(paragraph, entry.look)
            if kind == "end":
                self._open.pop()


def _form_field(mark: Element) -> Field:
    if (box := mark.find("ffData/checkBox")) is not None:
        checked = box.find("checked")
        return Field(choice=None if checked is None else is_on(checked), default=is_on(box.find("default")))
    if (menu := mark.find("ffData/ddList")) is not None:
        entries = [entry.get("val", "") for entry in menu.findall("listEntry")]
        return Field(choice=integer(value(menu, "result") or value(menu, "default")), entries=entries)
    return Field()
