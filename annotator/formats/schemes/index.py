"""The entries of a copy of the ACR Index, placed in its two trees by the headings above them."""

import re
from collections import defaultdict
from typing import NamedTuple

from annotator.formats.schemes import words
from annotator.formats.schemes.entries import Entry, Line, Listing
from classifier.codes.acr import ANATOMY, AREAS, AXES, PATHOLOGY
from classifier.translation import gettext as _
from classifier.translation import ngettext

_CODE = re.compile(r"(?P<before>[0-9]{0,7})[-–xX]?(?:[.,](?P<after>[0-9]{1,7}))?\.?")


class _Item(NamedTuple):
    entry: Entry
    before: str
    after: str
    """The digits before and after the dot."""

    @property
    def names_its_area(self) -> bool:
        entry = self.entry
        is_one_digit = len(self.before) == 1 and not self.after
        return is_one_digit and (entry.heads_axes or words.area_named(entry.title) == self.before)


def _item(entry: Entry) -> _Item | None:
    found = _CODE.fullmatch(entry.code)
    if found is None or not (found["before"] or found["after"]):
        return None
    return _Item(entry, found["before"], found["after"] or "")


def looks_like_index(entries: list[Entry]) -> bool:
    """A list of whole codes is none, and neither is a tree that is numbered 1, 1.1, 1.2."""
    items = [item for entry in entries if (item := _item(entry))]
    if 2 * len(items) <= len(entries):
        return False
    if any(item.entry.axis for item in items):
        return True
    dotted = [item for item in items if item.after]
    if 10 * sum(len(item.before) > 1 for item in dotted) > len(dotted):
        return False
    has_anatomy = any(len(item.before) > 1 and not item.after for item in items)
    has_area = any(len(item.before) == 1 and not item.after for item in items)
    if has_area and any(not item.before for item in dotted):
        return True
    has_named_area = any(item.names_its_area for item in items)
    starts_with_zero = any(item.before.startswith("0") for item in items)
    return any(len(item.after) > 1 for item in dotted) and (
        has_anatomy or (has_named_area and starts_with_zero)
    )


class Index:
    """Reads the entries in order, keeping the macro-area that they stand under."""

    def __init__(self, listing: Listing, *, is_text: bool) -> None:
        self.listing, self.is_text = listing, is_text
        self.items: list[_Item] = []
        for entry in listing.entries:
            if item := _item(entry):
                self.items.append(item)
            else:
                listing.unread.append(entry.left_out(_("An ACR code has only digits and a dot.")))
        dotted = [item for item in self.items if item.after]
        self.has_dots = len(dotted) > sum(
            not item.after and item.entry.axis == PATHOLOGY for item in self.items
        )
        self.dots_lack_area = all(item.before in ("", "0") for item in dotted)
        """A spreadsheet makes 0.311 of .311."""
        self.dotted_blocks = sum(
            bool(item.after) and not (place and self.items[place - 1].after)
            for place, item in enumerate(self.items)
        )
        self.spellings: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for item in self.items:
            if not item.after:
                self.spellings[self._axis(item), item.before].add(item.entry.title.casefold())
        self.keeps_zeros = {axis for axis, code in self.spellings if len(code) > 1 and code.startswith("0")}
        self.titled: dict[tuple[str, str], Entry] = {}
        self.for_all_areas: dict[tuple[str, str], Entry] = {}
        self.area = ""
        self.heading: _Item | None = None
        """The macro-area's, until a code follows it."""
        self.area_heads_axes = False
        self.anatomy_areas: set[str] = set()
        """Those that the anatomies since the last pathology are in."""
        self.restored: list[tuple[str, str]] = []

    def rows(self) -> list[dict[str, str]]:
        place = 0
        while place < len(self.items):
            place += self._read_from(place)
        titles = {
            (axis, area + digits): entry.title
            for (axis, digits), entry in self.for_all_areas.items()
            for area in AREAS
        }
        titles |= {key: entry.title for key, entry in self.titled.items() if entry.title or key not in titles}
        self._warn()
        return [{"axis": axis, "code": node, "title": title} for (axis, node), title in titles.items()]

    def _axis(self, item: _Item) -> str:
        if item.after:
            return PATHOLOGY
        return ANATOMY if self.has_dots else item.entry.axis or ANATOMY

    def _read_from(self, place: int) -> int:
        """Returns how many items were read."""
        item = self.items[place]
        if item.entry.opens_sheet:
            self.area, self.heading, self.area_heads_axes = "", None, False
        if item.after:
            self._read_pathology(item)
        elif run := self._run_without_area(place):
            for each in run:
                node = (self.area or "0") + each.before
                self._keep(self._axis(each), node, each.entry)
                if node.startswith("0") and not self.is_text:
                    self.restored.append((each.before, node))
            self.heading = None
            return len(run)
        elif self._is_stray(place):
            reason = _("It does not fit between the codes around it, so it may be a page's heading.")
            self.listing.unread.append(item.entry.left_out(reason))
        elif len(item.before) == 1:
            self._read_area(item)
        else:
            self.area, self.heading = item.before[0], None
            self.anatomy_areas.add(self.area)
            self._keep(self._axis(item), item.before, item.entry)
        return 1

    def _read_area(self, item: _Item) -> None:
        self.area, self.heading, self.area_heads_axes = item.before, item, item.entry.heads_axes
        if self.area_heads_axes:
            self.anatomy_areas = set()
        is_own_row = item.entry.axis and not item.entry.heads_axes and not self.has_dots
        for axis in [item.entry.axis] if is_own_row else AXES:
            earlier = self.titled.get((axis, self.area))
            if earlier is None or not earlier.title:
                self.titled[axis, self.area] = item.entry
            elif axis == ANATOMY and item.entry.title and not _is_same(earlier.title, item.entry.title):
                if item.names_its_area:
                    self.listing.notes.append(Line(item.entry.where, f"{self.area} {item.entry.title}"))
                else:
                    self._keep(axis, self.area, item.entry)

    def _read_pathology(self, item: _Item) -> None:
        follows_all_anatomy = len(self.anatomy_areas) > 1 and self.heading is None and self.dotted_blocks == 1
        if follows_all_anatomy:
            self.area = ""
        self.anatomy_areas, self.heading = set(), None
        lacks_area = not item.before or (self.dots_lack_area and bool(self.area))
        area = self.area if lacks_area else item.before[0]
        if not area:
            self._keep_in(self.for_all_areas, (PATHOLOGY, item.after), item.entry)
            return
        if len(item.before) > 1:
            self.titled.setdefault((ANATOMY, item.before), Entry(item.entry.where, item.before, ""))
        node = area + item.after
        # A spreadsheet makes 6.2 of 6.20, which then seems to be there twice.
        earlier = self.titled.get((PATHOLOGY, node))
        is_twice = earlier and earlier.title and not _is_same(earlier.title, item.entry.title)
        if is_twice and item.before and not self.is_text and earlier is next(reversed(self.titled.values())):
            node += "0"
            self.restored.append((item.entry.code, f"{area}.{node[1:]}"))
        self._keep(PATHOLOGY, node, item.entry)

    def _run_without_area(self, start: int) -> list[_Item]:
        """The codes from here on that lack their macro-area's digit, as 5 for 05 or 21 for the lung's 621."""
        first = self.items[start]
        axis = self._axis(first)
        opens_list = (
            start == 0 or first.entry.opens_sheet or self.items[start - 1].entry.axis != first.entry.axis
        )
        if (first.names_its_area and first.before != self.area) or not (self.heading or opens_list):
            return []
        run = [first]
        for place in range(start + 1, len(self.items)):
            item = self.items[place]
            is_same_list = not item.after and self._axis(item) == axis and not item.entry.opens_sheet
            if not is_same_list or item.before <= run[-1].before or item.names_its_area:
                break
            run.append(item)
        follows_areas_anatomy = opens_list and self.area_heads_axes and self.anatomy_areas <= {self.area}
        under_heading = self.heading is not None or (axis == PATHOLOGY and follows_areas_anatomy)
        if (
            self.heading
            and first.before == self.area
            and _is_same(first.entry.title, self.heading.entry.title)
        ):
            return []
        if under_heading and axis == PATHOLOGY:
            return run if first.before == self.area or not first.before.startswith(self.area) else []
        if axis in self.keeps_zeros or (under_heading and self.area != "0") or self.is_text:
            return []
        clashes = any(len(self.spellings[axis, item.before]) > 1 for item in run)
        if self.heading:
            return run if clashes or self.heading.names_its_area else []
        if clashes and first.before != "0":
            self.area = "0"
            return run
        return []

    def _is_stray(self, place: int) -> bool:
        """A page's number and its running head read like a code and its title."""
        item = self.items[place]
        if not self.is_text or not 0 < place < len(self.items) - 1 or item.names_its_area:
            return False
        above, below = self.items[place - 1], self.items[place + 1]
        if above.after and below.after:
            return above.before == below.before and above.after < below.after
        if below.after:
            return False
        if above.after:
            return below.names_its_area and len(item.before) > 1 and item.before[0] != self.area
        return above.before[0] == below.before[0] != item.before[0] and above.before < below.before

    def _keep(self, axis: str, node: str, entry: Entry) -> None:
        self._keep_in(self.titled, (axis, node), entry)

    def _keep_in(self, kept: dict[tuple[str, str], Entry], key: tuple[str, str], entry: Entry) -> None:
        earlier = kept.get(key)
        if earlier is None or not earlier.title:
            kept[key] = entry
        elif entry.title and not _is_same(earlier.title, entry.title):
            self.listing.unread.append(entry.repeating(earlier))

    def _warn(self) -> None:
        warnings = self.listing.warnings
        if self.restored:
            message = _(
                "Dropped zeros were put back, as in {written} read as {code}. Codes changed: {count:,}."
            )
            written, code = self.restored[-1]
            warnings.append(message.format(written=written, code=code, count=len(self.restored)))
        elif numeric := sum(item.entry.numeric for item in self.items):
            warnings.append(numbers_warning(numeric))
        if untitled := sum(not entry.title for entry in self.titled.values() if len(entry.code) > 1):
            warnings.append(_("Codes that have no title: {count:,}.").format(count=untitled))
        if self.for_all_areas:
            message = _("Pathologies that stand under no macro-area were put in all ten: {count:,}.")
            warnings.append(message.format(count=len(self.for_all_areas)))


def numbers_warning(count: int) -> str:
    warning = ngettext(
        "{count:,} codes are stored as numbers, which drops zeros (05 becomes 5). "
        "Check them, or format the column as text and import the file again.",
        "{count:,} codes are stored as numbers, which drops zeros (05 becomes 5). "
        "Check them, or format the column as text and import the file again.",
        count,
    )
    return warning.format(count=count)


def _is_same(title: str, other: str) -> bool:
    """A page may repeat a title in capitals, or with "(continued)"."""
    return title.casefold() in (other.casefold(), other.casefold().rpartition(" (")[0])
