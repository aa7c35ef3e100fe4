"""The content tree of a DICOM structured report, as text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.documents import without_markup
from annotator.formats.documents.extracted import Extracted
from annotator.formats.messages.code_meanings import is_qualifier
from annotator.formats.messages.dicom.file import Attributes
from annotator.formats.messages.dicom.items import (
    is_generic,
    is_shown,
    item_name,
    item_value,
    leads_on,
)
from annotator.formats.messages.headings import header_kind
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text.headers import RECOMMENDATION
from classifier.translation import gettext as _

_MODIFIER = "HAS CONCEPT MOD"
_QUALIFYING = (_MODIFIER, "HAS PROPERTIES")
_MEASURED = ("CODE", "NUM", "DATE", "TIME", "DATETIME")
_WITHOUT_WORDS = (
    "CONTAINER",
    "PNAME",
    "UIDREF",
    "IMAGE",
    "COMPOSITE",
    "WAVEFORM",
    "SCOORD",
    "SCOORD3D",
    "TCOORD",
)
# Laterality and finding site, in SNOMED's new and old codes.
_PLACES = ("272741003", "G-C171", "363698007", "G-C0E3")
# Groups of measurements, which writers mark as continuous although they are no prose.
_GROUPS = ("125007", "126010", "126011", "C0034375")
_LONGEST_QUALIFIER = 200
_SENTENCE_END = re.compile(r"[.!?]$")


class _Entry(NamedTuple):
    item: Attributes
    name: str
    """Empty where it would add nothing."""
    body: str
    ends_in: str = ""
    """The kind of the last section that its name, or a name within it, opens."""

    @property
    def is_text(self) -> bool:
        return self.item.text("ValueType") == "TEXT"

    @property
    def is_value(self) -> bool:
        return self.item.text("ValueType") in _MEASURED

    @property
    def line(self) -> str:
        return f"{self.name}: {self.body}" if self.name else self.body


def content_text(root: Attributes) -> Extracted:
    tree = _Tree(root)
    text = "\n\n".join(tree.sections())
    return Extracted(text, list(dict.fromkeys(tree.warnings)))


class _Tree:
    def __init__(self, root: Attributes) -> None:
        self.root = root
        self.warnings: list[str] = []

    def sections(self) -> Iterator[str]:
        # At the top, the other concept modifiers give the document's language, title and procedure.
        children = [
            child
            for child in self._children(self.root)
            if child.text("RelationshipType") != _MODIFIER or child.code().value in _PLACES
        ]
        entries = self._entries(children, None, "")
        if _is_continuous(self.root):
            entries = _sentences(entries)
        before = ""
        for entry in entries:
            kind = header_kind(entry.name)
            # Under a name that the splitter does not know, text would count as part of the section before it.
            opener = "FINDINGS:\n" if not kind and before != FINDINGS else ""
            before = entry.ends_in or FINDINGS
            yield opener + entry._replace(name=entry.name.upper()).line

    def _children(self, item: Attributes) -> Iterator[Attributes]:
        for child in item.items("ContentSequence"):
            if "ReferencedContentItemIdentifier" in child.texts:
                child = self._referred_to(child)
            if is_shown(child):
                yield child

    def _referred_to(self, reference: Attributes) -> Attributes:
        """An item is written where it stands, and again only where it qualifies another."""
        if reference.text("RelationshipType") not in (*_QUALIFYING, "CONTAINS"):
            return Attributes()
        target = Attributes(sequences={"ContentSequence": [self.root]})
        for step in reference.values("ReferencedContentItemIdentifier"):
            items = target.items("ContentSequence")
            if not step.isdecimal() or not 0 < int(step) <= len(items):
                self.warnings.append(
                    _("An item refers to another that is not in the file, and was left out.")
                )
                return Attributes()
            target = items[int(step) - 1]
        if len(item_value(target)) + len(target.code().meaning) > _LONGEST_QUALIFIER:
            return Attributes()
        texts = target.texts | {"RelationshipType": reference.text("RelationshipType")}
        return Attributes(texts, target.sequences | {"ContentSequence": []})

    def _entries(self, children: list[Attributes], parent: Attributes | None, section: str) -> list[_Entry]:
        meanings = defaultdict(set)
        for child in children:
            meanings[child.code().value].add(child.code().meaning)
        entries = []
        for child in children:
            # Some writers give every item the code for "Finding", and tell them apart by its meaning.
            name = item_name(child, trust_code=len(meanings[child.code().value]) == 1)
            within = name if header_kind(name) else section
            if parent and (is_generic(child, name, section) or name == parent.code().meaning):
                name, within = "", section
            body, ends_in = self._body(child, within)
            if body:
                entries.append(_Entry(child, name, body, ends_in or header_kind(name)))
        return entries

    def _body(self, item: Attributes, section: str) -> tuple[str, str]:
        """Its text and `ends_in`. `section` is the header in force."""
        value = self._value(item)
        entries = self._entries(list(self._children(item)), item, section)
        # On a line of its own, a side or a negation would be a sentence apart from its finding.
        qualifiers = [entry.line for entry in entries if _qualifies(entry)]
        if value and qualifiers:
            stem = value.rstrip(".")
            value = f"{stem} ({', '.join(qualifiers)}){value[len(stem) :]}"
            entries = [entry for entry in entries if not _qualifies(entry)]
        is_prose = _is_continuous(item)
        if is_prose:
            entries = _sentences(entries)
        text = [value] if value else []
        before = None
        for entry in entries:
            if before and _leaves_section(before, section) and not header_kind(entry.name):
                text.append(f"\n{section or 'Findings'}: ")
            elif text:
                flows_on = is_prose and before and before.is_text and entry.is_text and not entry.name
                text.append(" " if flows_on else "\n")
            text.append(entry.line)
            before = entry
        ends_in = before.ends_in if before and _leaves_section(before, section) else ""
        return "".join(text), ends_in

    def _value(self, item: Attributes) -> str:
        kind = item.text("ValueType")
        if kind == "TEXT":
            text, warnings = without_markup(item.text("TextValue"))
            self.warnings += warnings
            return text
        if kind not in (*_MEASURED, *_WITHOUT_WORDS):
            self.warnings.append(_("A table, or an item of an unknown type, was left out of the report."))
        return item_value(item)


def _qualifies(entry: _Entry) -> bool:
    is_short = "\n" not in entry.body and len(entry.body) <= _LONGEST_QUALIFIER
    is_phrase = entry.is_value or entry.item.text("RelationshipType") == _MODIFIER
    return entry.item.text("RelationshipType") in _QUALIFYING and is_short and is_phrase


def _leaves_section(entry: _Entry, section: str) -> bool:
    is_among_findings = header_kind(section) in ("", FINDINGS)
    return is_among_findings and entry.ends_in in (HISTORY, CONCLUSION, RECOMMENDATION)


def _is_continuous(item: Attributes) -> bool:
    return item.text("ContinuityOfContent") == "CONTINUOUS" and item.code().value not in _GROUPS


def _sentences(entries: list[_Entry]) -> list[_Entry]:
    """Joins the items that make one sentence: "A mass of", 3 cm, "was found." The others keep their names."""
    joined: list[tuple[_Entry, list[str]]] = []
    values: list[_Entry] = []
    end = _Entry(Attributes(), name="", body="")  # settles the values that come last
    for entry in [*entries, end]:
        if entry.is_value:
            values.append(entry)
            continue
        opening, words = joined[-1] if joined else (entry, [])
        is_open = bool(words) and opening.is_text and not _SENTENCE_END.search(words[-1][-1:])
        is_same = entry.is_text and entry.name in ("", opening.name)
        goes_on = is_same and not entry.body[0].isupper()
        # "Absent" says nothing without its name, unless the words before it say what is absent.
        has_bare_answer = any(is_qualifier(value.body) for value in values)
        if is_open and goes_on and (leads_on(words[-1]) or not has_bare_answer):
            words += [*_in_a_sentence(values), entry.body]
        elif goes_on and values and not entry.name and not values[-1].name:
            joined += [(value, [value.body]) for value in values[:-1]]
            joined.append((entry, [values[-1].body, entry.body]))
        else:
            if is_open and values and leads_on(words[-1]):
                words += _in_a_sentence(values)[:1]
                del values[0]
            joined += [(other, [other.body]) for other in [*values, entry] if other.body]
        values = []
    return [opening._replace(body=" ".join(words)) for opening, words in joined]


def _in_a_sentence(values: list[_Entry]) -> list[str]:
    """Only their names tell several numbers in a row apart."""
    are_several = sum(value.item.text("ValueType") == "NUM" for value in values) > 1
    return [value.line if are_several else value.body for value in values]
