"""Whether a word of a report means a person, to judge by its case and the words around it."""

import re
from dataclasses import dataclass

from annotator.formats.privacy.spelling import WORD, Meaning, is_title_letter, listed, listed_pattern, plain

_SPACE = re.compile(r"[ \xa0]{1,3}")
_SPACE_OR_WRAP = re.compile(r"[ \xa0]{0,3}(?:\r?\n {0,20})?")
AFTER_ABBREVIATION = re.compile(r"[.ªº]{0,2}-?[ \xa0]{0,3}(?:\r?\n {0,20})?")
_AFTER_LABEL = re.compile(r" ?[:\t|][ \t\xa0|]{0,30}")
APOSTROPHES = ("'", "’", "ʼ")
HYPHENS = ("-", "‐", "‑", "–")
_AGE = re.compile(
    rf",? \(?(?:{listed_pattern('before_age')} )*\d{{1,3}}[ -]?{listed_pattern('after_age')}", re.IGNORECASE
)
# A type or a grade, as in "Mason II" and "Weber B".
_GRADE = re.compile(r" (?:[IVX]{1,3}|[A-D]|\d)[abc]?\b(?![./]\d)")


@dataclass
class Mention:
    """Words that spell one part of the name, by their numbers in the text."""

    first: int
    last: int
    part: str
    meaning: Meaning
    taken: bool = False


class Context:
    """A text's words, which go by their numbers."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(WORD.finditer(text))

    def word(self, at: int) -> str:
        return self.words[at][0] if 0 <= at < len(self.words) else ""

    def key(self, at: int) -> str:
        return plain(self.word(at))

    def gap(self, at: int) -> str:
        """What stands before a word. The text's two ends count as full stops."""
        if not 0 < at < len(self.words):
            return ".\n\n"
        return self.text[self.words[at - 1].end() : self.words[at].start()]

    def means_the_person(self, mention: Mention, start: int, has_initials: bool) -> bool:
        """`start` is the first of the initials and particles that come before it."""
        word, meaning = self.word(mention.last), mention.meaning
        if self.is_introduced(mention, start, has_initials):
            return True
        if meaning is Meaning.NOTHING:
            return not self.beside(mention, "named_after", reach=1)
        if word.islower():
            is_eponym = self.is_eponym(mention) or self.qualifies(mention)
            return meaning is Meaning.EPONYM and not is_eponym
        if self.acts(mention, "doings") or _AGE.match(self.text, self.words[mention.last].end()):
            return meaning is not Meaning.TERM or not self.is_small_word(mention.last)
        if meaning is Meaning.TERM or self.qualifies(mention):
            return False
        if meaning is Meaning.EPONYM:
            return not self.is_eponym(mention)
        within_line = self.is_within_line(mention.first)
        if within_line and word.isupper() and self.word(mention.first - 1).isupper():
            return False
        if self.follows(mention.first, "of") and self.is_eponym(mention):
            return False
        if self.is_possessive(mention) or self.acts(mention, "verbs"):
            return True
        after_verb = self.key(mention.first - 1) in listed("verbs")
        return within_line and not after_verb and self.ends_phrase(mention)

    def is_introduced(self, mention: Mention, start: int, has_initials: bool) -> bool:
        """Whether a title, a label, an initial or a phrase such as "discussed with" comes before it."""
        word = self.word(mention.last)
        before, key, gap = self.word(start - 1), self.key(start - 1), self.gap(start)
        abbreviated = bool(AFTER_ABBREVIATION.fullmatch(gap))
        ends_sentence = "." in gap and len(key) > 3 and key not in listed("abbreviated_titles")
        if self.is_title(start - 1) and abbreviated and not ends_sentence and not self.is_unit(start - 1):
            if word.islower() and not before.islower():
                return False
            # Frau, Miss and Madame are nouns too, which may end a line.
            return "\n" not in gap or not self.qualifies(mention)
        if self.qualifies(mention):
            return False
        if key in listed("labels") and _AFTER_LABEL.fullmatch(gap):
            return not word.islower() or self.ends_phrase(mention)
        if word.islower() and not self.is_small_word(mention.last):
            return self.follows(start, "introductions") and self.acts(mention, "doings")
        if _SPACE.fullmatch(gap) and self.follows(start, "introductions") and not word.islower():
            if mention.meaning is Meaning.TERM and self.is_small_word(mention.last):
                return word.istitle() and self.ends_phrase(mention)
            return word.istitle() or self.ends_phrase(mention)
        if mention.meaning is Meaning.TERM:
            return has_initials and not word.islower() and self.ends_phrase(mention)
        # MR is also magnetic resonance, MS a disease, and M. a muscle or Morbus.
        if key in listed("weak_titles") and abbreviated and not self.is_unit(start - 1):
            return word.istitle() if is_title_letter(key) else word.isupper() == before.isupper()
        return has_initials and not word.islower()

    def is_title(self, at: int) -> bool:
        key = self.key(at)
        if key in listed("titles"):
            return True
        return key in listed("weak_titles") and self.word(at).istitle() and not is_title_letter(key)

    def is_small_word(self, at: int) -> bool:
        return self.key(at) in listed("particles", "small_words")

    def is_unit(self, at: int) -> bool:
        return self.key(at) in listed("weak_titles") and self.gap(at).rstrip(" ")[-1:].isdigit()

    def follows(self, at: int, phrases: str) -> bool:
        one_word, two_words = self.key(at - 1), f"{self.key(at - 2)} {self.key(at - 1)}"
        return one_word in listed(phrases) or two_words in listed(phrases)

    def acts(self, mention: Mention, phrases: str) -> bool:
        after = mention.last + 1
        if not _SPACE.fullmatch(self.gap(after)):
            return False
        one_word, two_words = self.key(after), f"{self.key(after)} {self.key(after + 1)}"
        return one_word in listed(phrases) or two_words in listed(phrases)

    def next_word(self, mention: Mention) -> int:
        """The one after a mention and its possessive s."""
        return mention.last + 2 if self.is_possessive(mention) else mention.last + 1

    def is_possessive(self, mention: Mention) -> bool:
        return self.gap(mention.last + 1) in APOSTROPHES and self.key(mention.last + 1) == "s"

    def ends_phrase(self, mention: Mention) -> bool:
        """Whether nothing follows that it could describe, as "Small" does in "Small left effusion"."""
        gap = self.gap(mention.last + 1)
        if gap in HYPHENS or re.match(r" \d", gap):
            return False
        if not _SPACE.fullmatch(gap):
            return True
        goes_on = self.key(mention.last + 1) in listed("small_words", "particles", "verbs", "fields")
        return goes_on or self.acts(mention, "doings")

    def qualifies(self, mention: Mention) -> bool:
        """Whether one of the next two words is a finding, as in "Small pleural effusion"."""
        after = self.next_word(mention)
        for at in (after, after + 1):
            in_phrase = self.gap(at) in (*HYPHENS, "’ ", "' ") or _SPACE.fullmatch(self.gap(at))
            if not in_phrase or self.key(at) in listed("small_words", "verbs", "doings"):
                return False
            if self.is_listed(at, "findings", "named_after"):
                return True
        return False

    def is_eponym(self, mention: Mention) -> bool:
        if self.gap(mention.last + 1) in HYPHENS or self.gap(mention.first) in HYPHENS:
            return True
        if re.fullmatch("[IVX]{1,4}", self.word(mention.first - 2)) and self.follows(mention.first, "of"):
            return True
        in_pair = self.key(mention.first - 1) in listed("and")
        if in_pair and self.is_listed(mention.first - 2, "eponyms"):
            return True
        end = self.words[mention.last].end()
        if _GRADE.match(self.text[end : end + 9]) or self.key(mention.first - 1) in listed("according_to"):
            return True
        return self.beside(mention, "findings", "named_after", reach=2)

    def beside(self, mention: Mention, *nouns: str, reach: int) -> bool:
        """Whether it gives its name to one of the nouns, as in "Tinel's sign" and "signe de Tinel"."""
        after = self.next_word(mention)
        in_phrase = self.gap(after) in HYPHENS or _SPACE.fullmatch(self.gap(after))
        if in_phrase and self.is_listed(after, *nouns):
            return True
        before = mention.first - 1
        if self.key(before) in listed("of"):
            return any(self.is_listed(at, *nouns) for at in range(before - reach, before))
        return self.is_within_line(mention.first) and self.is_listed(before, *nouns)

    def is_within_line(self, at: int) -> bool:
        """Whether only spaces part a word from the one before."""
        return bool(_SPACE_OR_WRAP.fullmatch(self.gap(at))) and "\n" not in self.gap(at)

    def is_listed(self, at: int, *lists: str) -> bool:
        return self.key(at) in listed(*lists) or self.key(at).removesuffix("s") in listed(*lists)
