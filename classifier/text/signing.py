"""The lines that close a report under no header: a greeting, names, posts, numbers and notices.

They are told by their place and shape. They stand below the last line that speaks of the patient, and are made of
names, initials and figures round a title, a post or a greeting.
"""

import re
from functools import cache

from classifier.document import CONCLUSION, FINDINGS, Section
from classifier.text.assessment import mentions
from classifier.text.folding import words
from classifier.text.headers import SIGNATURE
from classifier.text.lines import MARKER, Span, has_blank_line, is_cut_short, is_finished, line_spans
from classifier.text.phrases import any_of, in_any_language, phrases, setting, spellings
from classifier.text.statements import DATE, SIZE, inflected, tells_of_the_patient, vocabulary
from classifier.text.technique import names_a_finding

_TOKEN = re.compile(r"[^\W\d_]+")
_INITIAL_AND_NAME = re.compile(r"(?:[A-ZÀ-Þ]\.[ -]?){1,3}[A-ZÀ-Þ][\w'’-]{2,}")
_PAPERWORK = re.compile(
    r"""\d{5} | \b\d\d?:\d\d\b | \w@\w | www\. | ://
    | ^[A-Z]{2,4} \ ?[/:] \ ?[a-z]{2,3}$""",
    re.VERBOSE,
)
_SENTENCE_GAP = re.compile(r"\.(?<=[^\W\d_]{4}\.) +(?=[A-ZÀ-Þ])")
_LABELLED = re.compile(r"[^\d:]{3,40}: ?\d|[A-Z]{3,4} \d")
_PLACE = re.compile(r"(?:[\w .'-]{2,30}, (?:\w{1,3} )?|\w+ \w [A-ZÀ-Þ][\w-]+ \w\w )?")
_STAMP = re.compile(r"\*{2,}[^*]+\*{3,}")
_LONGEST_GREETING = 8
_REACH = 1200
_LONGEST_LINE = 160
_LONGEST_NAME = 5
_MOST_PLAIN_WORDS = 2
_FEWEST_SIGNS_OF_A_NOTICE = 2


class _Words:
    def __init__(self, language: str) -> None:
        self.titles = in_any_language("signing.titles")
        self.greetings = phrases(language, "signing.greetings")
        self.posts = inflected(
            phrases(language, "headers.staff") | phrases(language, "signing.posts"), language
        )
        self.signs = self.titles | self.greetings | self.posts
        details = phrases(language, "headers.staff_details") | phrases(language, "signing.details")
        self.known = (
            self.signs
            | inflected(details, language)
            | phrases(language, "stop_words")
            | in_any_language("signing.particles")
        )
        self.long_posts = re.compile(any_of(spellings(language, "signing.long_posts")))
        self.notice = re.compile(rf"\b{any_of(phrases(language, 'signing.notices'))}")


_words = cache(_Words)


def with_signing(text: str, sections: list[Section], language: str) -> list[Section]:
    """The sections, with the lines that close the last findings or conclusion as a signature."""
    for index in reversed(range(len(sections))):
        section = sections[index]
        if section.kind in (FINDINGS, CONCLUSION) and text[section.body : section.end].strip():
            cut = _signing_start(text, section, language)
            if cut is None:
                break
            parts = [section._replace(end=cut), Section(cut, cut, section.end, SIGNATURE)]
            return [*sections[:index], *parts, *sections[index + 1 :]]
    return sections


def _signing_start(text: str, section: Section, language: str) -> int | None:
    lines = line_spans(text, max(section.body, section.end - _REACH), section.end)
    start = None
    unread: list[str] = []  # by the lexicon, which is slow
    if len(lines) == 1 and section.start == section.body and section.kind == FINDINGS and section.start:
        line = text[slice(*lines[0])]
        if (
            not _may_tell(text, lines[0], language)
            and _signs(line, language)
            and not names_a_finding(line, language)
        ):
            return section.start
    # Any other first line is the section's own.
    while len(lines) > 1 and not _may_tell(text, lines[-1], language):
        span = lines.pop()
        unread.append(_without_posts(text[slice(*span)], language))
        if _closes(text, lines[-1], span, start is not None, language):
            if any(names_a_finding(line, language) for line in unread):
                return start
            start, unread = span[0], []
    if unread:
        return start
    return (_signing_within(text, lines[-1], language) if lines else None) or start


def _signing_within(text: str, line: Span, language: str) -> int | None:
    """Where a signature begins on the line of the last sentence: "No fracture. Dr. A. Reader"."""
    first, last = line
    for gap in _SENTENCE_GAP.finditer(text, max(first, last - _LONGEST_LINE), last):
        rest = text[gap.end() : last]
        opens_so = not _words(language).signs.isdisjoint(words(rest[:20])[:1])
        is_signed = opens_so and _signs(rest, language) and not _may_tell(text, (gap.end(), last), language)
        if is_signed and not names_a_finding(rest, language):
            return gap.end()
    return None


def _may_tell(text: str, span: Span, language: str) -> bool:
    """Whether a line may say something of the patient, by a quick look that spares most lines the lexicon."""
    line = text[slice(*span)]
    marker = MARKER.match(line)
    if (marker and marker[0] not in ("--", "**", "***")) or SIZE.search(line):
        return True
    denies = not vocabulary(language).denying.isdisjoint(words(line[:20])[:1])
    if denies or tells_of_the_patient(_without_posts(line, language), language):
        return not _is_notice(line, language)
    return any(mentions(text, *span))


def _without_posts(line: str, language: str) -> str:
    """Some are named in words that findings use too: "medico in formazione"."""
    return _words(language).long_posts.sub("", line)


def _closes(text: str, above: Span, span: Span, is_signed_below: bool, language: str) -> bool:
    line, before = text[slice(*span)], text[slice(*above)]
    is_set_off = is_finished(before) or has_blank_line(text, above[1], span[0])
    if not is_set_off and (line[0].islower() or is_cut_short(before, language)):
        return False
    if _is_notice(line, language):
        return is_set_off
    if _signs(line, language):
        return True
    if not is_set_off:
        return False
    # "Situs Inversus" looks like a name too.
    may_be_a_name = is_signed_below or _INITIAL_AND_NAME.match(line) is not None
    if may_be_a_name and _is_name(line, language):
        return True
    return _is_courtesy(line, has_blank_line(text, above[1], span[0]), language)


def _is_courtesy(line: str, stands_alone: bool, language: str) -> bool:
    """A short greeting in any words; in a paragraph of its own, also a line on the staff, a stamp or a date."""
    known, parts = _words(language), words(line)
    if not parts or len(line) > _LONGEST_LINE or not vocabulary(language).anatomy.isdisjoint(parts):
        return False
    if not known.greetings.isdisjoint(parts):
        return stands_alone or len(parts) <= _LONGEST_GREETING
    if not stands_alone:
        return False
    date = DATE.search(line)
    is_place_and_date = date is not None and _PLACE.fullmatch(line[: date.start()]) is not None
    return is_place_and_date or _STAMP.fullmatch(line) is not None or parts[0] in known.signs


def _signs(line: str, language: str) -> bool:
    """Whether a line has a title, a post, a greeting or a number of the paperwork, and little else but names."""
    known = _words(language)
    parts = words(line)
    if len(line) > _LONGEST_LINE or not parts:
        return False
    others = [token for token in _TOKEN.findall(line) if "".join(words(token)) not in known.known]
    has_sign = not known.signs.isdisjoint(parts)
    if not has_sign and not _PAPERWORK.search(line) and not DATE.search(line):
        return False
    if not has_sign and _is_a_value(line):
        return False
    if not is_finished(line) and parts[0] in known.signs:
        return parts[0] not in vocabulary(language).anatomy or bool(_INITIAL_AND_NAME.search(line))
    # Where any word may have a capital, only a title shows a name.
    capitals_tell = not line.isupper() and not setting(language, "sentences.capital_nouns")
    if not capitals_tell and known.titles.isdisjoint(parts) and not _INITIAL_AND_NAME.search(line):
        return all(len(token) <= 3 for token in others) or _opens_with_a_name(line, has_sign, language)
    plain = [token for token in others if token.islower() and len(token) > 3]
    opens_with_a_word = bool(others) and line.startswith(others[0]) and len(others[0]) > 3
    if opens_with_a_word and not _opens_with_a_name(line, has_sign, language):
        return False
    return len(plain) <= (_MOST_PLAIN_WORDS if has_sign and not is_finished(line) else 0)


def _is_a_value(line: str) -> bool:
    """Whether a date or number is what a sentence or a label reports: "EDD: 3/4/2021"."""
    return is_finished(line) or _LABELLED.match(line) is not None


def _opens_with_a_name(line: str, has_sign: bool, language: str) -> bool:
    """As in "Ann Reader, radiologist" and "Reader MD", but not "Review by the ward"."""
    opening = _TOKEN.findall(line)[:2]
    if len(opening) < 2:
        return has_sign
    is_small = "".join(words(opening[1])) in phrases(language, "stop_words") and len(opening[1]) > 1
    return opening[1][0].isupper() and not is_small and (has_sign or not line.isupper())


def _is_name(line: str, language: str) -> bool:
    """Whether a line is a few words with capitals, none of them a word of reports: "Ann Reader", "A. Reader"."""
    tokens = [token for token in _TOKEN.findall(line) if token not in in_any_language("signing.particles")]
    if is_finished(line) or ":" in line or not 1 < len(tokens) <= _LONGEST_NAME:
        return False
    if not all(token[0].isupper() for token in tokens) or any(map(str.isdecimal, line)):
        return False
    if line.isupper() and not _INITIAL_AND_NAME.match(line):
        return False
    known = vocabulary(language)
    parts = [word for word in words(line) if len(word) > 2 and word not in _words(language).known]
    if any(word.endswith(known.abnormal_endings) or word in known.denying for word in parts):
        return False
    return bool(parts) and known.unknown(parts) == parts


def _is_notice(line: str, language: str) -> bool:
    """Whether a line is about the report itself: keeping it, its legal worth, whom to ask."""
    parts = words(line)
    known = _words(language)
    if not vocabulary(language).anatomy.isdisjoint(set(parts) - known.posts):
        return False
    signs = set(known.notice.findall(" ".join(parts)))
    return len(signs) >= _FEWEST_SIGNS_OF_A_NOTICE
