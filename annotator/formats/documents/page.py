"""The rules of what a reader of a document sees, which RTF, Word, HTML and workbooks share."""

import re
from collections.abc import Callable
from itertools import dropwhile, groupby
from typing import NamedTuple

from annotator.formats.documents import typography
from annotator.formats.documents.extracted import Extracted
from annotator.formats.documents.symbol_fonts import UNKNOWN
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

WHITE = "ffffff"
PATTERNED = "patterned"
"""A background of no one known colour, on which any text is taken to show."""

LEAST_RAISE = 4
"""In half-points. Text that is lifted less is only being lined up."""

DELETED = "deleted"
STRUCK = "struck"
HIDDEN = "hidden"
COMMENTS = "comments"
PROMPT = "prompt"
OBJECT = "object"
PICTURE = "picture"
_UNSEEN_TEXT = (DELETED, STRUCK, HIDDEN)
_UNSEEN_TEXT_LEFT_OUT: dict[tuple[str, ...], str] = {
    (DELETED,): gettext_noop("Deleted text was left out."),
    (STRUCK,): gettext_noop("Struck-out text was left out."),
    (HIDDEN,): gettext_noop("Hidden text was left out."),
    (DELETED, STRUCK): gettext_noop("Deleted text and struck-out text were left out."),
    (DELETED, HIDDEN): gettext_noop("Deleted text and hidden text were left out."),
    (STRUCK, HIDDEN): gettext_noop("Struck-out text and hidden text were left out."),
    (DELETED, STRUCK, HIDDEN): gettext_noop("Deleted text, struck-out text and hidden text were left out."),
}
_OTHERS_LEFT_OUT = {
    COMMENTS: gettext_noop("Comments were left out."),
    PROMPT: gettext_noop("The prompt of an unfilled field was left out."),
    OBJECT: gettext_noop("An embedded object was left out."),
    PICTURE: gettext_noop("A large picture was left out."),
}

# Letterheads and signatures are smaller one way or the other; a scanned page is not.
_LARGE_POINTS = 220
_LINE_POINTS = 10
_MEANINGFUL_BULLETS = "☐☑☒✓✔✗✘+"
# They say where a line may break. Nobody sees them, and a search would not find the word.
_BREAK_HINTS = re.compile("[\xad\u200b\u2060\ufeff]")
_WORD = re.compile(r"[^\W_]")


class Look(NamedTuple):
    """How a run of text is set. Colours are six small hexadecimal digits."""

    deleted: bool = False
    struck: bool = False
    double_struck: bool = False
    hidden: bool = False
    raised: bool = False
    font: str = ""
    colour: str = ""
    """Empty for the automatic colour, which always shows."""
    background: str = WHITE


class Page:
    """What is gathered across one document."""

    def __init__(self, *, heeds_colours: bool = True) -> None:
        self.heeds_colours = heeds_colours
        self.left_out: set[str] = set()
        self.notes: list[str] = []
        self.camouflaged = 0
        self.has_unread_signs = False

    def shows(self, text: str, look: Look) -> bool:
        """Whether text in this look is seen. If not, the omission is noted."""
        if look.deleted:
            cause = DELETED
        elif look.hidden:
            cause = HIDDEN
        elif look.struck or look.double_struck:
            cause = STRUCK
        elif self.heeds_colours and look.colour == look.background and text.strip():
            cause = HIDDEN
            self.camouflaged += len(text)
        else:
            return True
        if text.strip():
            self.left_out.add(cause)
        return False

    def leave_out(self, what: str, look: Look) -> None:
        if not (look.deleted or look.hidden):
            self.left_out.add(what)

    def picture(self, width: float, height: float, look: Look) -> None:
        """Its size is in points."""
        if min(width, height) >= _LARGE_POINTS:
            self.leave_out(PICTURE, look)

    def note(self, text: str) -> str:
        """Keep a footnote for the end and give its mark, which is not raised lest "3 cm²" be read."""
        mark = f"[{len(self.notes) + 1}]"
        self.notes.append(f"{mark} {text.strip()}")
        return mark

    def warnings(self) -> list[str]:
        warnings = []
        if self.left_out:
            warnings.append(self._omissions())
        if self.has_unread_signs:
            message = _(
                "Some signs could not be read and are stored as {sign}. Compare them with the original."
            )
            warnings.append(message.format(sign=UNKNOWN))
        return warnings

    def _omissions(self) -> str:
        unseen = tuple(cause for cause in _UNSEEN_TEXT if cause in self.left_out)
        sentences = [_(_UNSEEN_TEXT_LEFT_OUT[unseen])] if unseen else []
        sentences += [_(sentence) for what, sentence in _OTHERS_LEFT_OUT.items() if what in self.left_out]
        sentences.append(_("Compare the text with the original."))
        return " ".join(sentences)


def as_seen(read: Callable[[Page], str]) -> Extracted:
    """Run a document's reader. Text that is mostly white was written on a dark screen, and is not hidden."""
    page = Page()
    text = read(page)
    if page.camouflaged > len(text):
        page = Page(heeds_colours=False)
        text = read(page)
    return Extracted("\n".join([text.strip("\n"), *page.notes]), page.warnings())


def list_marker(shown: str) -> str:
    """A number or a tick box as it is, and a hyphen for any other bullet."""
    shown = shown.strip()
    is_bullet = shown == "o" or not _WORD.search(shown)
    is_ornament = shown and is_bullet and shown not in _MEANINGFUL_BULLETS
    return "-" if is_ornament else shown


class _Run(NamedTuple):
    text: str
    raised: bool


class _TextBox(NamedTuple):
    text: str
    top: float
    follows: bool
    """Whether it is read after its paragraph."""


class Paragraph:
    """The paragraph that is being read."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._clear()

    def _clear(self) -> None:
        self.marker = ""
        self._runs: list[_Run] = []
        self._boxes: list[_TextBox] = []
        self._after_gap = self._has_gap = False

    @property
    def is_empty(self) -> bool:
        return not self._runs and not self._boxes

    @property
    def after_space(self) -> bool:
        return not self._runs or self._runs[-1].text[-1] in " \n"

    def write(self, text: str, look: Look) -> None:
        if not text:
            return
        if not self.page.shows(text, look):
            self.skip()
            return
        shown = _BREAK_HINTS.sub("", typography.in_font(look.font, text))
        self.page.has_unread_signs |= UNKNOWN in shown
        if self._after_gap:
            shown = self._close_gap(shown)
        if shown:
            self._after_gap = False
            self._runs.append(_Run(shown, look.raised))

    def write_plain(self, text: str, look: Look) -> None:
        """For text that is not typed in the run's font, such as a form's answer."""
        self.write(text, look._replace(font="", raised=False))

    def skip(self) -> None:
        """Something was left out here."""
        self._after_gap = self._has_gap = True

    def _close_gap(self, following: str) -> str:
        if self.after_space:
            following = following.lstrip(" ")
        if self._runs and re.match(r"[.,;](?!\d)", following):
            last = self._runs.pop()
            if kept := last.text.rstrip(" "):
                self._runs.append(last._replace(text=kept))
        return following

    def anchor(self, box: str, top: float) -> None:
        """A text box stands on lines of its own, so that it cuts no sentence in two. `top` is in points."""
        if box.strip():
            follows = bool(self._runs) or top > _LINE_POINTS
            self._boxes.append(_TextBox(box.strip("\n"), top, follows))

    def _mark_run_in_header(self) -> None:
        if not self._runs:
            return
        lead, others = self._runs[0].text, self._runs[1:]
        rest_of_line = "".join(run.text for run in others).partition("\n")[0]
        if "\n" in lead or not typography.is_run_in_header(lead, rest_of_line):
            return
        others = list(dropwhile(lambda run: run.text.isspace(), others))
        others[0] = others[0]._replace(text=others[0].text.lstrip())
        self._runs = [_Run(f"{lead.rstrip()}: ", raised=False), *others]

    def take(self) -> list[str]:
        """End the paragraph and give its lines: none, if all of it was left out."""
        self._mark_run_in_header()
        text = ""
        for is_raised, runs in groupby(self._runs, key=lambda run: run.raised):
            joined = "".join(run.text for run in runs)
            text += typography.raised(joined) if is_raised else joined
        if self._after_gap:
            text = text.rstrip(" ")
        if text.strip():
            own = [f"{self.marker} {text.lstrip()}" if self.marker else text]
        else:
            own = [] if self._has_gap or self._boxes else [text]
        boxes = sorted(self._boxes, key=lambda box: box.top)
        self._clear()
        before = [box.text for box in boxes if not box.follows]
        after = [box.text for box in boxes if box.follows]
        return before + own + after
