"""The places in a report where a header stands, as opposed to a header's word in a sentence."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import dropwhile, groupby
from typing import NamedTuple

from classifier.caches import remember_words
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.progress import may_stop
from classifier.text import headers
from classifier.text.folding import words
from classifier.text.headers import exact_kind, header_kind, normalise_header
from classifier.text.lines import MARKER, has_blank_line, is_cut_short, is_finished, line_spans
from classifier.text.phrases import any_of, in_any_language, phrases, setting, spelled_in_any_language
from classifier.text.statements import inflected, vocabulary
from classifier.text.technique import names_a_finding


class Mark(NamedTuple):
    """A header at `text[start:body]`. With no kind it is a label that opens a line and no section."""

    start: int
    body: int
    kind: str | None
    name: str = ""


_LONGEST_HEADER = 70
_HEADER_BULLETS = "■□◆►▶●❖"
_COLON = re.compile(r"[:：](?:(?<!\d.)|(?!\d))(?:[*_]{1,3}(?!\w)|-(?=\s))?")
_BOUNDARY = re.compile(r"[.!?][)\"”]?-?(?:\s+|,\s*)|(?<=[a-z]{2})\.(?=[A-Z])|[:;|]\s*|\t+| {2,}")
_LAST_WORDS = re.compile(r"\s(?=[^\W\d_])")
_RUN_IN = re.compile(
    r"[*_#\[ ]{0,6}([^\W\d_]++(?: [^\W\d_]++){0,3}?)"
    r"(?: ?[-–—=]{1,2} |\.-|[–—;]|(?P<loose>\. |\*\*|\] |-(?=[A-ZÀ-Þ][a-zà-ÿ])| {1,8}(?=[A-ZÀ-Þ][a-zà-ÿ '’]|1[.)])|\t))"
)
_GLUED = re.compile(r"[A-Z](?<=[\w)].)(?:[a-zà-ÿ]{5,}|(?<=[a-zà-ÿ].)[A-ZÀ-Þ]{5,}) ?$")
_SHOUTED = re.compile(r"[A-ZÀ-Þ]{6}")
_NUMBERING = re.compile(r"^\W*(?:\d{1,2}|[IVX]{1,4}|[A-F])[.)]\s+")
_SPACED_OUT = re.compile(r"(?:[a-z] ){4,}[a-z]")
MAIN = (FINDINGS, CONCLUSION, headers.FINDINGS_AND_CONCLUSION)
PLAIN = (*MAIN, HISTORY, headers.TECHNIQUE, headers.COMPARISON, headers.RECOMMENDATION, headers.ADDENDUM)


@remember_words
def _name(header: str) -> str:
    name = normalise_header(_NUMBERING.sub("", header))
    return name.replace(" ", "") if _SPACED_OUT.fullmatch(name) else name


def may_name_a_field(header: str, language: str) -> bool:
    """Whether a header as written is one that a file's reader knows, and not one that was told by its words."""
    names = (_name(header), _name(header.partition("(")[0]))
    return any(header_kind(name, language, of_field=True) for name in names)


@cache
def _signed() -> tuple[frozenset[str], dict[str, tuple[str, ...]]]:
    """How the phrases that open a signature begin, for a quick refusal, and the phrases by their first word."""
    signed = in_any_language("sentences.signed")
    openings = signed | in_any_language("sentences.before_signed")
    beginnings = {f"{phrase} "[:3] for phrase in openings if len(phrase) > 1}
    hyphenated = {
        phrase[:3].lower() for phrase in spelled_in_any_language("sentences.signed") if "-" in phrase[:3]
    }
    by_first_word = groupby(sorted(signed), key=lambda phrase: phrase.split()[0])
    grouped = {word: tuple(f"{phrase} " for phrase in group) for word, group in by_first_word}
    return frozenset(beginnings | hyphenated), grouped


@cache
def _telling_starts() -> re.Pattern[str]:
    """Matches up to a sentence that may open with a signature, or with a header that needs no colon."""
    by_initial = groupby(sorted(_signed()[0]), key=lambda beginning: beginning[0])
    # Grouped by their first letter, which spares most comparisons.
    beginnings = "|".join(
        re.escape(initial) + any_of(beginning[1:] for beginning in group) for initial, group in by_initial
    )
    return re.compile(rf"\.-?\s++(?=[*(\[]|{_header_start().pattern}|(?i:{beginnings}))")


@cache
def _header_start() -> re.Pattern[str]:
    sure = any_of(name[:5].capitalize() for name in in_any_language("headers.sure"))
    return re.compile(f"{_SHOUTED.pattern}|{sure}")


def _opens_signature(text: str, start: int, end: int) -> bool:
    beginnings, by_first_word = _signed()
    opening = text[start : min(end, start + 90)].lstrip("*_-=[(< ")
    if opening[:3].lower() not in beginnings:
        return False
    preamble = in_any_language("sentences.before_signed")
    parts = list(dropwhile(lambda word: word in preamble, words(opening)))
    signed = by_first_word.get(parts[0]) if parts else None
    if not signed:
        return False
    said = f"{' '.join(parts)} "
    if not said.startswith(signed):
        return False
    phrase = max(filter(said.startswith, signed), key=len)
    # "Reported by the patient" signs nothing: a name, a colon or a date must follow such a phrase.
    last = phrase.split()[-1]
    if len(phrase.split()) > 2 or last not in in_any_language("stop_words"):
        return True
    small_word_follows = re.search(rf"\b(?i:{last}) [a-zà-ÿ]", opening) is not None
    return ":" in opening or "/" in opening or not small_word_follows


@cache
def _doctors_title(language: str) -> re.Pattern[str]:
    """For a quick refusal."""
    first_words = any_of(title.split()[0] for title in phrases(language, "sentences.doctors"))
    return re.compile(rf"\b{first_words}\b", re.IGNORECASE)


def _is_doctors_name(line: str, language: str) -> bool:
    """Whether a line holds only a name such as "Dr. A. Reader" or "A READER, M.D."."""
    if line[0].islower() or not _doctors_title(language).search(line):
        return False
    name, _, post = line.rpartition(",")
    if name and kind_by_words(" ".join(words(post)), False, language) == headers.OTHER:
        line = name  # "Dr. A. Reader, consultant radiologist"
    parts = words(line)
    doctors = phrases(language, "sentences.doctors")
    if not 1 < len(parts) < 8 or doctors.isdisjoint((parts[0], parts[-1], " ".join(parts[-2:]))):
        return False
    if parts[0] not in doctors and "," not in line:
        return False
    particles = spelled_in_any_language("sentences.name_particles")
    capitals = all(word[0].isupper() or word.isdecimal() or word in particles for word in line.split())
    if not capitals or not phrases(language, "stop_words").isdisjoint(
        part for part in parts if len(part) > 2
    ):
        return False
    # "Prim." is a head physician, and also "primary".
    return len(parts) > 2 or not names_a_finding(line, language)


def _is_capital_label(line: str, name: str) -> bool:
    return line.isupper() and line[0].isalpha() and line[-1].isalpha() and len(name.split()) < 5


class _Reader:
    def __init__(self, text: str, language: str, own: Mapping[str, str]) -> None:
        self.text, self.language, self.own = text, language, own

    def kind(self, name: str, exact: bool = False) -> str | None:
        if own := self.own.get(name):
            return own
        return exact_kind(name, self.language) if exact else header_kind(name, self.language)

    def bare(self, line: str, name: str, fresh: bool, parted: bool) -> str | None:
        """The kind of a line that holds a header and nothing else, without a colon."""
        if not name or self._opens_like_a_sentence(name):
            signs = exact_kind(name, self.language) == headers.SIGNATURE and parted and line[0].isupper()
            return self.own.get(name) or (headers.SIGNATURE if signs else None)
        kind = self.kind(name, exact=is_finished(line))
        if kind == headers.ADDENDUM or name in self.own:
            return kind if fresh or not line.islower() else None
        framed = line[0] == line[-1]  # "- Impression -"
        bulleted = MARKER.match(line) and not _NUMBERING.match(line) and not framed
        if bulleted and parted and line[0] in _HEADER_BULLETS and kind in MAIN:
            return kind
        if bulleted or (not parted and self._ends_sentence_above(line, fresh)):
            return None
        if line.isupper():
            return kind
        # "Follow-up." and "Correction" may be all that a sentence says.
        like_a_sentence = is_finished(line) or _NUMBERING.match(line)
        if kind == headers.OTHER or (like_a_sentence and kind not in MAIN):
            return None
        return kind

    def _opens_like_a_sentence(self, name: str) -> bool:
        first = name.split()[0]
        return first in phrases(self.language, "stop_words") and first not in in_any_language(
            "headers.openers"
        )

    def _ends_sentence_above(self, line: str, fresh: bool) -> bool:
        """For a line below an unfinished one. Small letters tell nothing in a report that has no capitals."""
        if is_finished(line):
            return True
        if not line.islower():
            return False
        report_has_no_capitals = self.text[:1000].islower()
        return not (fresh and report_has_no_capitals)

    def _is_plain_or_own(self, kind: str | None, name: str) -> bool:
        """Whether a header is sure enough to be taken where it does not stand out."""
        return kind in PLAIN or name in self.own

    def _is_sure(self, name: str) -> bool:
        return name in phrases(self.language, "headers.sure")

    def run_in(self, start: int, end: int) -> Mark | None:
        """A header parted from its text by a dash, or by nothing but its capitals."""
        match = _RUN_IN.match(self.text, start, min(end, start + _LONGEST_HEADER))
        if not match or not match[1][0].isupper():
            return None
        name = _name(match[1])
        kind = self.kind(name, exact=True)
        separator, in_capitals = match["loose"], match[1].isupper()
        depends_on_place = kind in (headers.DIAGNOSIS, headers.READING) and separator is None
        if not kind or not (depends_on_place or self._is_plain_or_own(kind, name)):
            return None
        if separator == ". ":
            if not in_capitals and kind in (headers.RECOMMENDATION, headers.ADDENDUM):
                return None
        elif separator not in (None, "**", "] ", "\t"):
            rest = self.text[match.end() : min(end, match.end() + 20)]
            capitals_go_on = rest.isupper() and rest[0] != "1"
            if not (in_capitals or self._is_sure(name)) or capitals_go_on:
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
            kind = self.kind(name)
            carries_on = not fresh and text[start].islower()
            if kind and (name in self.own or not carries_on):
                return Mark(start, colon.end(), kind, name)
        opens = start == floor
        for boundary in _BOUNDARY.finditer(text, start, colon.start()):
            if boundary.end() < colon.start():
                start, opens = boundary.end(), True
        header = text[start : colon.start()]
        name = _name(header) if opens else ""
        kind = self.kind(name) if name and start != line_start else None
        if kind and (self._is_plain_or_own(kind, name) or not header.islower()):
            return Mark(start, colon.end(), kind, name)
        if mark := self.mid_sentence(start, colon) or self.glued(start, colon):
            return mark
        is_label = name and start == line_start and fresh
        return Mark(start, colon.end(), None, name) if is_label else None

    def mid_sentence(self, start: int, colon: re.Match[str]) -> Mark | None:
        """A header that follows a sentence without a stop: "no effusion IMPRESSION: normal"."""
        for space in list(_LAST_WORDS.finditer(self.text, start, colon.start()))[-3:]:
            header = self.text[space.end() : colon.start()]
            before = self.text[start : space.start()].rstrip()
            name = _name(header)
            kind = self.kind(name, exact=True)
            if not header[0].isupper() or not before or not self._is_plain_or_own(kind, name):
                continue
            if is_cut_short(before, self.language):
                return None
            # "Other Findings:" is one label, whereas "History: chest pain Findings:" is two.
            follows_header = self.text[max(0, start - 3) : start].rstrip().endswith(":")
            follows_words = " " in before
            stands_out = header.isupper() and not before.isupper() and (follows_header or follows_words)
            unmistakable = (
                header.isupper() and follows_header and name in in_any_language("headers.unmistakable")
            )
            is_main = kind in MAIN and (follows_header or (kind != FINDINGS and follows_words))
            # Where every noun has a capital, the word before must be one too: not "zur klinischen Indikation:".
            amid_phrase = setting(self.language, "sentences.capital_nouns") and before.split()[-1].islower()
            is_front = kind in (HISTORY, headers.TECHNIQUE) and self._is_sure(name) and not amid_phrase
            if stands_out or unmistakable or is_main or (is_front and header.istitle()):
                return Mark(space.end(), colon.end(), kind, name)
        return None

    def glued(self, start: int, colon: re.Match[str]) -> Mark | None:
        """A header whose line break was lost: "Renal MRIIndication:"."""
        match = _GLUED.search(self.text, start, colon.start())
        if match and self._is_sure(name := _name(match[0])):
            return Mark(match.start(), colon.end(), self.kind(name), name)
        return None

    def line(self, start: int, end: int, fresh: bool, parted: bool) -> Iterator[Mark]:
        """The marks of one line.

        It is `parted` from the line above by a stop or a blank, and `fresh` unless it seems to carry that on.
        """
        text = self.text
        line = text[start:end]
        floor = start
        may_sign = parted or (not line[0].islower() and (fresh or ":" in line))
        if may_sign and _opens_signature(text, start, end):
            yield Mark(start, start, headers.SIGNATURE)
            return
        has_colon = (":" in line or "：" in line) and _COLON.search(line) is not None
        if len(line) <= _LONGEST_HEADER and not has_colon:
            name = _name(line)
            if kind := self.bare(line, name, fresh, parted):
                yield Mark(start, end, kind, name)
                return
            if fresh and _is_doctors_name(line, self.language):
                yield Mark(start, start, headers.SIGNATURE)
                return
            if fresh and _is_capital_label(line, name):
                yield Mark(start, end, None, name)
                return
        if fresh and (mark := self.run_in(start, end)):
            yield mark
        for colon in _COLON.finditer(text, floor, end) if has_colon else ():
            if mark := self.before_colon(start, floor, colon, fresh):
                yield mark
            floor = colon.end()
        for stop in _telling_starts().finditer(text, start, end):
            if _opens_signature(text, stop.end(), end):
                yield Mark(stop.end(), stop.end(), headers.SIGNATURE)
            elif _header_start().match(text, stop.end()) and (mark := self.run_in(stop.end(), end)):
                yield mark


def candidates(text: str, language: str, own: Mapping[str, str]) -> list[Mark]:
    """Every mark, in order. Of those that start together, a header comes before a label, and the longer first."""
    reader = _Reader(text, language, own)
    found: list[Mark] = []
    above, above_end = "", 0
    for start, end in line_spans(text, 0, len(text)):
        may_stop()
        parted = not above or is_finished(above) or has_blank_line(text, above_end, start)
        wrapped = len(above) > 45 and text[start].islower()
        fresh = parted or not (wrapped or is_cut_short(above, language))
        found.extend(reader.line(start, end, fresh, parted))
        above, above_end = text[start:end], end
    return sorted(found, key=lambda mark: (mark.start, mark.kind is None, -mark.body))


@cache
def _staff_words(language: str) -> tuple[frozenset[str], frozenset[str]]:
    staff = inflected(phrases(language, "headers.staff"), language)
    return staff, staff | phrases(language, "headers.staff_details") | phrases(language, "stop_words")


def kind_by_words(name: str, in_front: bool, language: str) -> str | None:
    """The kind of a label that no list has, where its words tell it."""
    parts = name.split()
    staff, allowed = _staff_words(language)
    # Among the findings, "Interne:" is the medial side and not the resident.
    is_a_place = not in_front and vocabulary(language).anatomy.issuperset(parts)
    if not staff.isdisjoint(parts) and allowed.issuperset(parts) and not is_a_place:
        return headers.OTHER
    if in_front and not phrases(language, "headers.history_words").isdisjoint((parts[0], parts[-1])):
        return HISTORY
    return None
