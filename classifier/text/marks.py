"""The places in a report where a header stands, as opposed to a header's word in a sentence."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import dropwhile
from typing import NamedTuple

from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.text import headers
from classifier.text.folding import words
from classifier.text.headers import exact_kind, header_kind, is_organ_label, normalise_header
from classifier.text.lines import MARKER, has_blank_line, is_cut_short, is_finished, line_spans
from classifier.text.phrases import in_any_language, phrases


class Mark(NamedTuple):
    """A header at `text[start:body]`. With no kind it is a label that opens a line and no section."""

    start: int
    body: int
    kind: str | None
    name: str = ""


_LONGEST_HEADER = 70
_COLON = re.compile(r"[:：](?:(?<!\d.)|(?!\d))(?:[*_]{1,3}(?!\w)|-(?=\s))?")
_BOUNDARY = re.compile(r"[.!?][)\"”]?-?(?:\s+|,\s*)|(?<=[a-z]{2})\.(?=[A-Z])|[:;|]\s*|\t+| {2,}")
_LAST_WORDS = re.compile(r"\s(?=[^\W\d_])")
_RUN_IN = re.compile(
    r"[*_#\[ ]{0,6}([^\W\d_][^\W\d_]*(?: [^\W\d_]+){0,3}?)"
    r"(?: ?[-–—=]{1,2} |\.-|[–—;]|(?P<loose>\. |\*\*|\] |-(?=[A-Z][a-z])| {1,8}(?=[A-Z][a-z ]|1[.)])|\t))"
)
_SHOUTED = re.compile(r"[A-ZÀ-Þ]{6}")
_NUMBERING = re.compile(r"^\W*(?:\d{1,2}|[IVX]{1,4}|[A-F])[.)]\s+")
_MAPPABLE = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,4}")
_SPACED_OUT = re.compile(r"(?:[a-z] ){4,}[a-z]")
_LIST_ITEM = re.compile(r"(?:\d{1,2}[.)]|[-•*])\s")
_ITEM_BEFORE = re.compile(r"[.;:] +\d{1,2}[.)] +$")
_FIRST_ITEM = re.compile(r"\s*1[.)]\s")
_MAIN = (FINDINGS, CONCLUSION, headers.FINDINGS_AND_CONCLUSION)
_PLAIN = (*_MAIN, HISTORY, headers.TECHNIQUE, headers.COMPARISON, headers.RECOMMENDATION, headers.ADDENDUM)


@lru_cache(maxsize=4096)
def _name(header: str) -> str:
    name = normalise_header(_NUMBERING.sub("", header))
    return name.replace(" ", "") if _SPACED_OUT.fullmatch(name) else name


@cache
def _signed() -> tuple[frozenset[str], tuple[str, ...]]:
    """The first three letters of the phrases that open a signature, for a quick refusal, and the phrases."""
    signed = in_any_language("sentences.signed")
    openings = signed | in_any_language("sentences.before_signed")
    beginnings = {f"{phrase} "[:3] for phrase in openings if len(phrase) > 1} | {"e-s"}
    return frozenset(beginnings), tuple(f"{phrase} " for phrase in signed)


@cache
def _telling_starts() -> re.Pattern[str]:
    """Matches up to a sentence that may open with a signature, or with a header in capitals."""
    beginnings = "|".join(sorted(map(re.escape, _signed()[0])))
    return re.compile(rf"\.-?\s++(?=[*(\[]|{_SHOUTED.pattern}|(?i:{beginnings}))")


def _opens_signature(text: str, start: int, end: int) -> bool:
    beginnings, signed = _signed()
    opening = text[start : min(end, start + 90)].lstrip("*_-=[(< ")
    if opening[:3].lower() not in beginnings:
        return False
    parts = list(dropwhile(in_any_language("sentences.before_signed").__contains__, words(opening)))
    said = f"{' '.join(parts)} "
    if not said.startswith(signed):
        return False
    phrase = max(filter(said.startswith, signed), key=len)
    # "Reported by the patient" signs nothing: a name, a colon or a date must follow such a phrase.
    last = phrase.split()[-1]
    if phrase.count(" ") > 2 or last not in in_any_language("stop_words"):
        return True
    return ":" in opening or "/" in opening or re.search(rf"\b(?i:{last}) [a-zà-ÿ]", opening) is None


def _is_doctors_name(line: str, language: str) -> bool:
    """Whether a line holds only a name such as "Dr. A. Reader" or "A READER, M.D."."""
    parts = words(line)
    doctors = phrases(language, "sentences.doctors")
    if not 1 < len(parts) < 8 or doctors.isdisjoint((parts[0], parts[-1], " ".join(parts[-2:]))):
        return False
    if parts[0] not in doctors and "," not in line:
        return False
    capitals = all(
        word[0].isupper() or word.isdecimal() or word in ("med.", "de", "von") for word in line.split()
    )
    return capitals and phrases(language, "stop_words").isdisjoint(part for part in parts if len(part) > 2)


class _Reader:
    def __init__(self, text: str, language: str, own: Mapping[str, str]) -> None:
        self.text, self.language, self.own = text, language, own

    def kind(self, name: str, exact: bool = False) -> str | None:
        return self.own.get(name) or (exact_kind if exact else header_kind)(name, self.language)

    def bare(self, line: str, fresh: bool, parted: bool) -> tuple[str | None, str]:
        """A line that holds a header and nothing else, without a colon."""
        name = _name(line)
        if not name or name.split()[0] in phrases(self.language, "stop_words") - {"in", "en", "au", "il"}:
            return self.own.get(name), name
        kind = self.kind(name, exact=is_finished(line))
        if kind == headers.ADDENDUM or name in self.own:
            return (kind if fresh or not line.islower() else None), name
        listed = MARKER.match(line) and not _NUMBERING.match(line) and line[0] != line[-1]
        if listed or (not parted and is_finished(line)):
            return None, name
        if line.islower() and not parted and not (fresh and self.text[:1000].islower()):
            return None, name
        # "Follow-up." and "Correction" may be all that a sentence says.
        if kind not in _MAIN and (is_finished(line) or _NUMBERING.match(line)) and not line.isupper():
            return None, name
        if kind == headers.OTHER and not line.isupper():
            return None, name
        return kind, name

    def run_in(self, start: int, end: int) -> Mark | None:
        """A header parted from its text by a dash, or by nothing but its capitals."""
        match = _RUN_IN.match(self.text, start, min(end, start + _LONGEST_HEADER))
        if not match or not match[1][0].isupper():
            return None
        name = _name(match[1])
        kind = self.kind(name, exact=True)
        if not kind or (kind not in _PLAIN and name not in self.own):
            return None
        if match["loose"] and match["loose"] not in ("**", "] ", "\t"):
            rest = self.text[match.end() : min(end, match.end() + 20)]
            if match["loose"] == ". ":
                if not match[1].isupper() and kind in (headers.RECOMMENDATION, headers.ADDENDUM):
                    return None
            elif not match[1].isupper() or (rest.isupper() and rest[0] != "1"):
                return None
        return Mark(start, match.end(), kind, name)

    def before_colon(self, line_start: int, floor: int, colon: re.Match[str], fresh: bool) -> Mark | None:
        text = self.text
        start = max(floor, colon.start() - _LONGEST_HEADER)
        if start == line_start:
            name = _name(text[start : colon.start()])
            if text[colon.start() - 1] == ")" and not self.kind(name):
                # "Impression (discussed with the ward):"
                plain = _name(text[start : colon.start()].partition("(")[0])
                name = plain if self.kind(plain, exact=True) else name
            if (kind := self.kind(name)) and (fresh or name in self.own or not text[start].islower()):
                return Mark(start, colon.end(), kind, name)
        opens = start == floor
        for boundary in _BOUNDARY.finditer(text, start, colon.start()):
            if boundary.end() < colon.start():
                start, opens = boundary.end(), True
        header = text[start : colon.start()]
        name = _name(header) if opens else ""
        kind = self.kind(name) if name and start != line_start else None
        if kind and (kind in _PLAIN or name in self.own or not header.islower()):
            return Mark(start, colon.end(), kind, name)
        if mark := self.mid_sentence(start, colon):
            return mark
        return Mark(start, colon.end(), None, name) if name and start == line_start and fresh else None

    def mid_sentence(self, start: int, colon: re.Match[str]) -> Mark | None:
        """A header that follows a sentence without a stop: "no effusion IMPRESSION: normal"."""
        for space in list(_LAST_WORDS.finditer(self.text, start, colon.start()))[-3:]:
            header = self.text[space.end() : colon.start()]
            before = self.text[start : space.start()].rstrip()
            name = _name(header)
            kind = self.kind(name, exact=True)
            if not header[0].isupper() or not before or (kind not in _PLAIN and name not in self.own):
                continue
            if is_cut_short(before, self.language):
                return None
            # "Other Findings:" is one label, whereas "History: chest pain Findings:" is two.
            follows_header = self.text[max(0, start - 3) : start].rstrip().endswith(":")
            stands_out = header.isupper() and not before.isupper()
            if stands_out and (follows_header or " " in before):
                return Mark(space.end(), colon.end(), kind, name)
            if header.isupper() and follows_header and name in in_any_language("headers.unmistakable"):
                return Mark(space.end(), colon.end(), kind, name)
            if kind in _MAIN and (follows_header or (kind != FINDINGS and " " in before)):
                return Mark(space.end(), colon.end(), kind, name)
        return None

    def line(self, start: int, end: int, fresh: bool, parted: bool) -> Iterator[Mark]:
        """The marks of one line.

        It is `parted` from the line above by a stop or a blank, and `fresh` unless it seems to carry that on.
        """
        text = self.text
        line = text[start:end]
        floor = start
        if (parted or (not line[0].islower() and (fresh or ":" in line))) and _opens_signature(
            text, start, end
        ):
            yield Mark(start, start, headers.SIGNATURE)
            return
        if len(line) <= _LONGEST_HEADER and not _COLON.search(line):
            kind, name = self.bare(line, fresh, parted)
            if kind:
                yield Mark(start, end, kind, name)
                return
            if fresh and _is_doctors_name(line, self.language):
                yield Mark(start, start, headers.SIGNATURE)
                return
            if (
                fresh
                and line.isupper()
                and line[-1].isalpha()
                and line[0].isalpha()
                and len(name.split()) < 5
            ):
                yield Mark(start, end, None, name)
                return
        if fresh and (mark := self.run_in(start, end)):
            yield mark
        for colon in _COLON.finditer(text, floor, end):
            if mark := self.before_colon(start, floor, colon, fresh):
                yield mark
            floor = colon.end()
        for stop in _telling_starts().finditer(text, start, end):
            if _opens_signature(text, stop.end(), end):
                yield Mark(stop.end(), stop.end(), headers.SIGNATURE)
            elif _SHOUTED.match(text, stop.end()) and (mark := self.run_in(stop.end(), end)):
                yield mark


def find_marks(text: str, language: str, own: Mapping[str, str]) -> tuple[list[Mark], tuple[str, ...]]:
    """A report's headers and line-opening labels in order, and the names of the labels that are not known."""
    reader = _Reader(text, language, own)
    found: list[Mark] = []
    above, above_end = "", 0
    for start, end in line_spans(text, 0, len(text)):
        parted = not above or is_finished(above) or has_blank_line(text, above_end, start)
        fresh = parted or not (is_cut_short(above, language) or (len(above) > 45 and text[start].islower()))
        found.extend(reader.line(start, end, fresh, parted))
        above, above_end = text[start:end], end

    marks: list[Mark] = []
    unknown: dict[str, None] = {}
    main = None
    for mark in sorted(found, key=lambda mark: (mark.start, mark.kind is None, -mark.body)):
        if marks and (mark.start < marks[-1].body or mark.start == marks[-1].start):
            continue
        if mark.kind is None and main is None and mark.name in phrases(language, "headers.of_findings"):
            mark = mark._replace(body=mark.start, kind=FINDINGS)
        if mark.kind is None and _MAPPABLE.fullmatch(mark.name) and not is_organ_label(mark.name, language):
            unknown[mark.name] = None
        if mark.kind in _MAIN:
            main = mark
        elif main and mark.kind and mark.name not in own:
            mark = mark._replace(kind=_kind_within(text, mark, main))
        marks.append(mark._replace(kind=None) if mark.kind == headers.LABEL else mark)
    return marks, tuple(unknown)


def _kind_within(text: str, mark: Mark, main: Mark) -> str | None:
    """The kind of a lesser header after `main`. "Presentation: cephalic" and "2. Follow-up: CT" open nothing."""
    if mark.name in in_any_language("headers.also_labels"):
        return None if main.kind == FINDINGS else headers.OTHER
    numbered = _LIST_ITEM.match(text, mark.start) or (
        _ITEM_BEFORE.search(text, max(0, mark.start - 8), mark.start) and _FIRST_ITEM.match(text, main.body)
    )
    listed = numbered and not _LIST_ITEM.match(text, main.start)
    return None if listed and mark.kind in _PLAIN and mark.kind != headers.ADDENDUM else mark.kind
