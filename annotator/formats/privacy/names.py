"""Where a known name stands in a text.

A part of the name is taken wherever it stands, unless the word lists give it another meaning. Then it is
taken only where a person is meant: the more usual that meaning is with a capital, the more has to speak for one.
"""

import re
from collections.abc import Iterable

from annotator.formats.privacy.name_context import AFTER_ABBREVIATION, APOSTROPHES, HYPHENS, Context, Mention
from annotator.formats.privacy.spelling import (
    WORD,
    Meaning,
    Span,
    is_title_letter,
    listed,
    meaning_of,
    plain,
    skeleton,
    spellings,
)

_MOST_PARTS = 40
_MOST_INITIALS = 3
_BEFORE_A_UNIT = tuple("°0123456789")
_BEFORE_AN_INITIAL = (" ", ", ", ".", ". ", "^", ".-")
_BETWEEN_PARTS = re.compile(r"[ \t\xa0]{0,3}[,^_/'’ʼ‐‑-]?[ \t\xa0]{0,3}(?:\r?\n {0,20})?")
_BROKEN = re.compile(r"[‐‑-] ?\r?\n {0,20}|\r?\n")


class Name:
    """The parts of all the names of one person."""

    def __init__(self, written: Iterable[str]) -> None:
        self.parts: dict[str, str] = {}
        """The part that each spelling stands for."""
        self.initials: set[str] = set()
        self.run_together: set[str] = set()
        words = [word for name in written for word in _name_words(name[:200])][:_MOST_PARTS]
        for word in words:
            self.initials.add(plain(word)[:1])
            if len(word) > 1:
                self.parts |= dict.fromkeys(spellings(word), plain(word))
        for first in range(len(words)):
            pair, triple = words[first : first + 2], words[first : first + 3]
            for together in (pair, reversed(pair), triple):
                joined = plain("".join(together))
                if len(joined) > 4:
                    self.run_together.add(joined)

    def part(self, word: str) -> str:
        for spelling in spellings(word):
            if spelling in self.parts:
                return self.parts[spelling]
        return plain(word) if plain(word) in self.run_together else ""

    def spans(self, text: str) -> list[Span]:
        letters = skeleton(text) if self.parts else ""
        if not any(skeleton(part) in letters for part in self.parts):
            return []
        return _Search(self, text).spans()


def _name_words(name: str) -> list[str]:
    words = []
    for chunk in re.split(r"[\s^,]+", name):
        # The letters of a pseudonym such as 3fa8be are no name.
        if not re.search(r"\d[^\W\d]", chunk):
            words += WORD.findall(chunk)
    return [
        word for word in words if plain(word) not in listed("no_names", "titles", "weak_titles", "labels")
    ]


def _singulars(word: str) -> list[str]:
    """The names of which a word may be the plural or the genitive."""
    if word[0].isupper() and len(word) > 3 and word[-1] in "sS":
        return [word[:-1], re.sub("(?i)(?<=[szxh])es$", "", word)]
    return []


class _Search(Context):
    def __init__(self, name: Name, text: str) -> None:
        super().__init__(text)
        self.name = name

    def spans(self) -> list[Span]:
        mentions = self.mentions()
        for mention in mentions:
            mention.taken = self.stands_for_the_name(mention)
        for run in self.runs(mentions):
            full_parts = [mention for mention in run if mention.part not in listed("particles")]
            in_full = len(full_parts) > 1 and not self.word(full_parts[0].last).islower()
            if in_full or any(mention.taken for mention in run):
                for mention in run:
                    mention.taken = True
        taken: set[int] = set()
        for mention in mentions:
            if mention.taken:
                taken.update(range(mention.first, mention.last + 1))
        for at in sorted(taken):
            taken.update(self.initials_before(at), self.initials_after(at))
        return [self.words[at].span() for at in taken]

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        beginnings = {spelling[0] for spelling in (*self.name.parts, *self.name.run_together)}
        for at, word in enumerate(self.words):
            is_new = not found or found[-1].last < at
            if plain(word[0])[:1] in beginnings and is_new and (mention := self.mention_at(at)):
                found.append(mention)
        return found

    def mention_at(self, at: int) -> Mention | None:
        word = self.word(at)
        if part := self.name.part(word):
            return Mention(at, at, part, meaning_of(word))
        for singular in _singulars(word):
            if part := self.name.part(singular):
                return Mention(at, at, part, max(meaning_of(word), meaning_of(singular)))
        # Kowal-/czyk over two lines, and O'Brien or De la Cruz where the record has them in one word.
        joined = word
        for last in range(at + 1, min(at + 3, len(self.words))):
            gap = self.gap(last)
            is_prefix = self.key(last - 1) in listed("particles") and gap in (" ", *APOSTROPHES)
            is_broken = gap in HYPHENS or (_BROKEN.fullmatch(gap) and self.word(last).islower())
            if not is_prefix and not is_broken and gap not in APOSTROPHES:
                break
            joined += self.word(last)
            if any(spelling in self.name.parts for spelling in spellings(joined)):
                meaning = meaning_of(self.word(last) if is_prefix else joined)
                return Mention(at, last, self.name.part(joined), meaning)
        return None

    def runs(self, mentions: list[Mention]) -> list[list[Mention]]:
        """Parts that stand together as a name does, each of them once."""
        runs: list[list[Mention]] = []
        for mention in mentions:
            if runs and self.continues(runs[-1], mention):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        return runs

    def continues(self, run: list[Mention], mention: Mention) -> bool:
        before = run[-1]
        start = mention.first - len(self.initials_before(mention.first))
        if start != before.last + 1 or not _BETWEEN_PARTS.fullmatch(self.gap(start)):
            return False
        if before.part in listed("particles"):
            return self.gap(start) in (" ", *APOSTROPHES, *HYPHENS) or not self.word(before.last).islower()
        if mention.part in listed("particles") and self.name.part(self.word(mention.last + 1)):
            return True
        lower = [one for one in (before, mention) if self.word(one.last).islower()]
        has_plain_word = any(one.meaning is not Meaning.NOTHING for one in lower)
        if has_plain_word and (len(lower) == 1 or self.qualifies(mention)):
            return False
        if "\n" in self.gap(start) and before.meaning is Meaning.TERM and not before.taken:
            return False
        if mention.meaning is Meaning.NOTHING or self.gap(start) in HYPHENS:
            return True
        if "\n" in self.gap(start) or any(mention.part == earlier.part for earlier in run[-4:]):
            is_header = self.text.startswith(":", self.words[mention.last].end())
            return self.ends_phrase(mention) and not is_header and len(run) < _MOST_PARTS
        return True

    def stands_for_the_name(self, mention: Mention) -> bool:
        start = mention.first
        while self.key(start - 1) in listed("particles") and self.name.part(self.word(start - 1)):
            if mention.first - start == 3 or self.gap(start) != " ":
                break
            start -= 1
        initials = self.initials_before(start)
        return self.means_the_person(mention, start - len(initials), bool(initials))

    def is_initial(self, at: int) -> bool:
        return len(self.key(at)) == 1 and self.word(at).isupper()

    def initials_before(self, at: int) -> range:
        first = at
        while at - first < _MOST_INITIALS and self.is_initial(first - 1):
            if self.gap(first) not in APOSTROPHES and not AFTER_ABBREVIATION.fullmatch(self.gap(first)):
                break
            first -= 1
        letters = {self.key(initial) for initial in range(first, at)}
        only_letter = self.key(first) if len(letters) == 1 else ""
        is_word = only_letter in listed("one_letter_words") and self.gap(at) == " "
        among_names = self.name.part(self.word(first - 1)) or self.key(first - 1) in listed("titles")
        if among_names and _BETWEEN_PARTS.fullmatch(self.gap(first)):
            return range(first, at)
        # The letter ends a sentence in "hepatitis C." and "37 °C.".
        is_grade = self.is_listed(first - 1, "findings", "named_after") and self.gap(first) == " "
        is_unit = self.gap(first).endswith(_BEFORE_A_UNIT)
        if is_grade or is_unit or is_word or "\n" in self.gap(at):
            return range(0)
        given_name_unknown = len(self.name.initials) == 1
        may_be_any_initial = given_name_unknown and "." in self.gap(at) and not is_title_letter(only_letter)
        return range(first, at) if letters & self.name.initials or may_be_any_initial else range(0)

    def initials_after(self, at: int) -> range:
        first = end = at + 1
        while end - first < _MOST_INITIALS and self.is_initial(end) and self.gap(end) in _BEFORE_AN_INITIAL:
            is_known = self.key(end) in self.name.initials or end > first
            is_word = self.key(end) in listed("one_letter_words") and self.gap(end + 1).startswith(" ")
            is_code = self.gap(end + 1)[0] in "-0123456789"
            starts_sentence = end == first and "." in self.gap(end)
            if not is_known or is_word or is_code or starts_sentence:
                break
            end += 1
        return range(first, end)
