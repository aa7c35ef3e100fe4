"""How a Word document's runs look and its lists count, through its styles."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotator.formats.documents.numerals import numeral
from annotator.formats.documents.page import LEAST_RAISE, PATTERNED, Look, list_marker
from annotator.formats.documents.typography import in_font
from annotator.formats.office_package import integer, is_on, value

_Settings = dict[str, Element]
_LONGEST_DESCENT = 30
_LEVELS = 9
_HIGHLIGHTS = {"none": "", "white": "ffffff", "black": "000000"}


def shading(node: Element | None) -> str:
    """The colour of a <shd>, or "" where what lies behind it shows."""
    if node is None or node.get("val") == "nil":
        return ""
    if node.get("val", "clear") != "clear" or node.get("themeFill"):
        return PATTERNED
    return node.get("fill", "").lower().removeprefix("auto")


def _settings(properties: Element | None) -> _Settings:
    return {} if properties is None else {setting.tag: setting for setting in properties}


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.findall("style")}
        self._defaults = _settings(root.find("docDefaults/rPrDefault/rPr"))
        self._usual = ""
        for name, style in self._styles.items():
            if style.get("type") == "paragraph" and style.get("default") in ("1", "true", "on"):
                self._usual = name
        self._inherited: dict[tuple[str, str], _Settings] = {}

    def descent(self, name: str) -> list[Element]:
        """A style and those that it is based on, nearest first."""
        styles: list[Element] = []
        while name in self._styles and len(styles) < _LONGEST_DESCENT:
            styles.append(self._styles[name])
            name = value(styles[-1], "basedOn")
        return styles

    def inherited(self, name: str, path: str) -> _Settings:
        if (name, path) not in self._inherited:
            settings: _Settings = {}
            for style in self.descent(name):
                settings = _settings(style.find(path)) | settings
            self._inherited[name, path] = settings
        return self._inherited[name, path]

    def of_paragraph(self, properties: Element | None) -> str:
        return value(properties, "pStyle", self._usual)

    def table_background(self, table: Element) -> str:
        """Which cells a table's style shades depends on much, so any shading counts for them all."""
        styles = self.descent(value(table, "tblPr/tblStyle"))
        if any(shading(shade) for style in styles for shade in style.iter("shd")):
            return PATTERNED
        return shading(table.find("tblPr/shd"))

    def look(self, properties: Element | None, paragraph_style: str, around: Look) -> Look:
        direct = _settings(properties)
        of_paragraph = self.inherited(paragraph_style, "rPr")
        of_run = self.inherited(value(properties, "rStyle"), "rPr")
        settings = self._defaults | of_paragraph | of_run | direct

        def toggled(name: str) -> bool:
            """Set in both the paragraph's and the run's style, such a property is off again."""
            if name in direct:
                return is_on(direct[name])
            in_one_style = is_on(of_paragraph.get(name)) != is_on(of_run.get(name))
            return in_one_style or is_on(self._defaults.get(name))

        def setting(name: str) -> str:
            return settings[name].get("val", "") if name in settings else ""

        highlight = _HIGHLIGHTS.get(setting("highlight") or "none", PATTERNED)
        return Look(
            deleted=around.deleted or "del" in direct or "moveFrom" in direct,
            struck=toggled("strike"),
            double_struck=is_on(settings.get("dstrike")),
            hidden=around.hidden or toggled("vanish"),
            raised=setting("vertAlign") == "superscript" or integer(setting("position")) >= LEAST_RAISE,
            font=self._font("ascii", direct, of_run, of_paragraph),
            colour=setting("color").lower().removeprefix("auto"),
            background=highlight or shading(settings.get("shd")) or around.background,
        )

    def font_beyond_ascii(self, properties: Element | None, paragraph_style: str) -> str:
        of_run = self.inherited(value(properties, "rStyle"), "rPr")
        return self._font("hAnsi", _settings(properties), of_run, self.inherited(paragraph_style, "rPr"))

    def _font(self, script: str, *layers: _Settings) -> str:
        for layer in (*layers, self._defaults):
            fonts = layer["rFonts"].attrib if "rFonts" in layer else {}
            if f"{script}Theme" in fonts:
                return "theme"
            if script in fonts:
                return fonts[script]
        return ""


class _List(NamedTuple):
    design: str
    """Lists of one design share one count."""
    levels: dict[int, Element]
    restarts: dict[int, int]
    """The number at which a level starts anew, until it has done so."""


class Numbering:
    """Word stores no item's number, but counts them as it shows them."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {node.get("numId", ""): node for node in root.findall("num")}
        self._designs = {node.get("abstractNumId", ""): node for node in root.findall("abstractNum")}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._definitions: dict[str, _List] = {}

    def _definition(self, name: str) -> _List:
        if name not in self._definitions:
            design = value(self._lists[name], "abstractNumId")
            if linked := value(self._designs.get(design), "numStyleLink"):
                source = value(self._styles.inherited(linked, "pPr/numPr").get("numId"), ".")
                design = value(self._lists.get(source), "abstractNumId")
            levels = [*self._designs.get(design, Element("")).iter("lvl"), *self._lists[name].iter("lvl")]
            restarts = {
                integer(override.get("ilvl")): integer(value(override, "startOverride"))
                for override in self._lists[name].findall("lvlOverride[startOverride]")
            }
            by_depth = {integer(level.get("ilvl")): level for level in levels}
            self._definitions[name] = _List(design, by_depth, restarts)
        return self._definitions[name]

    def next_marker(self, properties: Element | None) -> str:
        style = self._styles.of_paragraph(properties)
        own = None if properties is None else properties.find("numPr")
        settings = self._styles.inherited(style, "pPr/numPr") | _settings(own)
        name = value(settings.get("numId"), ".", "0")
        if name == "0":
            return ""
        if name not in self._lists:
            return "-"
        design, levels, restarts = self._definition(name)
        styled = (depth for depth, level in levels.items() if style and value(level, "pStyle") == style)
        depth = integer(value(settings.get("ilvl"), "."), next(styled, 0))
        if depth not in levels:
            return "-"
        counts = self._counts[design]
        following = counts[depth] + 1 if depth in counts else integer(value(levels[depth], "start"))
        counts[depth] = restarts.pop(depth, following)
        for deeper in range(max(0, depth) + 1, _LEVELS):
            if value(levels.get(deeper), "lvlRestart") != "0":
                counts.pop(deeper, None)

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            count = counts.setdefault(at, integer(value(levels.get(at), "start")))
            legal = is_on(levels[depth].find("isLgl"))
            return numeral(count, "decimal" if legal else value(levels.get(at), "numFmt"))

        fonts = levels[depth].find("rPr/rFonts")
        shown = re.sub(r"%([1-9])", number, value(levels[depth], "lvlText")[:100])
        return list_marker(in_font("" if fonts is None else fonts.get("ascii", ""), shown))
