"""The text of an RTF document."""

import re

from annotator.formats.documents import equations
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.field_codes import EMPTY_ANSWER, Field, character
from annotator.formats.documents.page import (
    COMMENTS,
    OBJECT,
    PATTERNED,
    WHITE,
    Look,
    Page,
    Paragraph,
    as_seen,
    list_marker,
)
from annotator.formats.documents.rtf.groups import SIGNS, Group, Word, decoded, parse
from annotator.formats.documents.rtf.header import Header
from annotator.formats.documents.rtf.state import State
from annotator.formats.documents.rtf.tables import Tables
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# Groups with no text of the page that writers do not always mark as optional.
_PASSED_OVER = re.compile(
    r"(?:header|footer)[lrf]?|a?ftn(?:sepc?|cn)|info|(?:file|rev|rsid)tbl|list(?:override)?table|generator"
    r"|nonshppict|nonesttables|shprslt|mmathPict|pn|pnseclvl|xe|tc|bkmk(?:start|end)|fldinst|atnid|atnauthor"
    r"|template|private|userprops|docvar|themedata|datastore|latentstyles|xmlattr"
)
_UNSET_CHOICE = 25
_TWIPS = 20
_UNCLOSED = gettext_noop("The RTF document does not end as it should. Check that its text is not cut short.")


def rtf_text(source: str, assumed_codec: str = "cp1252") -> Extracted:
    """Bytes that are still to be read in the document's code page are given as by "surrogateescape"."""
    whole, closed = parse(source)
    if not closed and not source.rstrip("\0 \r\n\t").endswith("}"):
        raise InputError(_("The RTF file is cut short. Export it again."))

    def read(page: Page) -> str:
        return _Reader(page, Header(whole, assumed_codec), WHITE).text(whole, State())

    text, warnings = as_seen(read)
    return Extracted(text.strip(" \r\n"), warnings if closed else [*warnings, _(_UNCLOSED)])


class _Reader:
    """Reads one flow of text: the body, a text box or a footnote."""

    def __init__(self, page: Page, header: Header, background: str) -> None:
        self.page = page
        self.header = header
        self.background = background
        self.paragraph = Paragraph(page)
        self.tables = Tables()
        self.in_nested_row = False

    def text(self, group: Group, state: State) -> str:
        self._read(group, state)
        if not self.paragraph.is_empty:
            self.tables.add(self.paragraph.take(), 0)
        return self.tables.text()

    def _apart(self, group: Group, state: State, background: str) -> str:
        return _Reader(self.page, self.header, background).text(group, state._replace(depth=0))

    def _look(self, state: State) -> Look:
        cell = self.tables.background() if state.depth else ""
        if cell is None or state.depth > 1:
            cell = PATTERNED
        background = state.highlight or state.shading or cell or self.background
        return state.look._replace(font=self.header.font(state.font).name, background=background)

    def _read(self, group: Group, state: State) -> None:
        for item in group.items:
            if isinstance(item, str):
                self.paragraph.write(decoded(item, self.header.font(state.font).codec), self._look(state))
            elif isinstance(item, Group):
                self._group(item, state)
            elif not self._act(item, state):
                state = state.after(item, self.header)

    def _act(self, word: Word, state: State) -> bool:
        """Carry out a word, unless it is one that sets the formatting."""
        match word.name:
            case name if name in SIGNS:
                self.paragraph.write(SIGNS[name], self._look(state)._replace(font=""))
            case "u":
                self.paragraph.write(character(word.number or 0), self._look(state))
            case "par" if state.look.deleted or state.look.hidden:
                self.paragraph.skip()
            case "par":
                self.tables.add(self.paragraph.take(), state.depth)
            case "sect" | "page":
                self._break(state)
            case "cell":
                self.tables.end_cell(self.paragraph.take(), 1)
            case "nestcell":
                self.tables.end_cell(self.paragraph.take(), max(2, state.depth))
            case "row":
                self.tables.end_row(1)
            case "nestrow":
                self.tables.end_row(max(2, state.depth))
            case "trowd":
                self.tables.start_formats(nested=self.in_nested_row)
            case "cellx":
                self.tables.end_format(word.number or 0)
            case "clmrg":
                self.tables.next_format.joins_left = True
            case "clvmrg":
                self.tables.next_format.joins_above = True
            case "clcbpat" | "clcbpatraw" if self.tables.next_format.background != PATTERNED:
                self.tables.next_format.background = self.header.background(word.number)
            case "clshdng" if word.number:
                self.tables.next_format.background = PATTERNED
            case _:
                return False
        return True

    def _break(self, state: State) -> None:
        if not self.paragraph.is_empty:
            self.tables.add(self.paragraph.take(), state.depth)

    def _group(self, group: Group, state: State) -> None:
        match group.name:
            case "rtf":
                self._document(group, state)
            case "fonttbl" | "colortbl" | "stylesheet":
                self.header.read(group)
            case "background":
                self.background = PATTERNED
            case "listtext" | "pntext":
                self.paragraph.marker = list_marker(self._apart(group, state, PATTERNED))
            case "field":
                self._field(group, state)
            case "footnote":
                if self.page.shows("", self._look(state)):
                    note = self._apart(group, State(), self.background)
                    self.paragraph.write_plain(self.page.note(note), self._look(state))
            case "annotation":
                self.page.leave_out(COMMENTS, Look())
            case "shp" | "shpgrp" | "do":
                self._shape(group, state)
            case "pict" | "shppict":
                self._picture(group, state)
            case "object":
                self._object(group, state)
            case "moMath" | "moMathPara":
                self.paragraph.write_plain(self._equation(group), self._look(state))
            case "upr":
                # The same text twice, of which the second is in Unicode.
                for twin in group.find("ud"):
                    self._read(twin, state)
            case "nesttableprops":
                self.in_nested_row = True
                self._read(group, state)
                self.in_nested_row = False
            case name if name == "cs" or not (group.optional or _PASSED_OVER.fullmatch(name)):
                self._read(group, state)

    def _document(self, group: Group, state: State) -> None:
        """Systems join documents end to end, or put one inside another, each with its own fonts."""
        outer = self.header
        self._break(state)
        self.header = Header(group, outer.codec)
        self._read(group, State(depth=state.depth))
        self._break(state)
        self.header = outer

    def _field(self, group: Group, state: State) -> None:
        for item in group.items:
            if isinstance(item, Word):
                state = state.after(item, self.header)
        codec = self.header.font(state.font).codec
        code = next(group.find("fldinst"), Group())
        field = Field(code.text(codec))
        if form := next(group.find("formfield"), None):
            _fill_in(field, form, codec)
        result = next(group.find("fldrslt"), Group())
        is_blank = not result.text().strip(EMPTY_ANSWER)
        if field.makes_its_result or is_blank:
            field.write(self.paragraph, self._look(self._opening_state(code, state)))
        is_unfilled = field.kind == "FORMTEXT" and is_blank
        if not field.makes_its_result and not is_unfilled:
            self._read(result, state)

    def _opening_state(self, group: Group, state: State) -> State:
        """The formatting of a group's first text. A field without a result is set as its code is."""
        for item in group.items:
            if isinstance(item, Word):
                state = state.after(item, self.header)
            elif isinstance(item, Group) and item.text().strip() and not item.optional:
                return self._opening_state(item, state)
            elif isinstance(item, str) and item.strip():
                break
        return state

    def _shape(self, group: Group, state: State) -> None:
        state = State(Look(deleted=state.look.deleted, hidden=state.look.hidden))
        shape = next(group.find("shpinst"), group)
        top = shape.numbers().get("shptop", 0) / _TWIPS
        for part in shape.find("shptxt", "dptxbxtext", "shprslt", "pict"):
            if part.name == "pict":
                self._picture(part, state)
            elif part.name != "shprslt":
                self.paragraph.anchor(self._apart(part, state, PATTERNED), top)

    def _picture(self, group: Group, state: State) -> None:
        numbers = next(group.find("pict"), group).numbers()
        width = numbers.get("picwgoal", 0) * numbers.get("picscalex", 100) / 100
        height = numbers.get("pichgoal", 0) * numbers.get("picscaley", 100) / 100
        self.page.picture(width / _TWIPS, height / _TWIPS, state.look)

    def _object(self, group: Group, state: State) -> None:
        """An object comes with its last rendering, which may be text but is mostly a picture."""
        result = next(group.find("result"), None)
        is_text = result is not None and not any(result.find("pict")) and result.text().strip()
        if not is_text:
            self.page.leave_out(OBJECT, state.look)
        if result:
            self._read(result, state)

    def _equation(self, group: Group) -> str:
        """Its groups bear the names of docx with an "m" before them."""
        if group.name == "mr" or not any(group.groups()):
            return self._apart(group, State(), PATTERNED)
        parts, settings = [], {}
        for part in group.groups():
            if part.name.endswith("Pr"):
                settings = {inner.name[1:]: inner.text(self.header.codec) for inner in part.groups()}
            else:
                parts.append((part.name[1:], self._equation(part)))
        return equations.formula(group.name[1:], parts, settings)


def _fill_in(field: Field, form: Group, codec: str) -> None:
    numbers = form.numbers()
    for inner in form.groups():
        numbers |= inner.numbers()
    field.entries = [entry.text(codec) for entry in form.find("ffl")]
    field.default = numbers.get("ffdefres", 0)
    chosen = numbers.get("ffres", _UNSET_CHOICE)
    # In a long list, that number is an entry like any other.
    is_unset = chosen == _UNSET_CHOICE and len(field.entries) <= chosen
    field.choice = None if is_unset else chosen
