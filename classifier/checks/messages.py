"""The messages of the completeness check.

A note's message is always English, because it is stored. `translated` words it for a reader, so a sentence stays here
for as long as a stored note may have it.
"""

import re
from collections.abc import Iterable
from string import Formatter

from classifier.translation import gettext as _
from classifier.translation import gettext_noop

UNCOVERED = gettext_noop("No conclusion covers {alternatives}.")
RIGHT_THEN_LEFT = gettext_noop("The finding says right; the conclusion says left.")
LEFT_THEN_RIGHT = gettext_noop("The finding says left; the conclusion says right.")
DIFFERING = gettext_noop("The finding says {found}; the conclusion says {concluded}.")
STATED_THEN_DENIED = gettext_noop("The finding states “{term}”; the conclusion denies it.")
DENIED_THEN_STATED = gettext_noop("The finding denies “{term}”; the conclusion states it.")
NORMAL_THEN_STATED = gettext_noop(
    "The findings describe nothing abnormal there; the conclusion states “{term}”."
)
UNDESCRIBED = gettext_noop("The conclusion states “{term}”; the findings do not name that organ.")
SIGN_THEN_DENIED = gettext_noop("The finding describes “{described}”; the conclusion denies “{denied}”.")
FINDINGS_DISAGREE = gettext_noop("One finding states “{stated}”; another denies “{denied}”.")
DESCRIBED_DENIAL = gettext_noop("“{term}” is denied, yet described as if it were there.")
EXAMINED_RIGHT = gettext_noop("The examination is of the right side, but “{term}” is on the left.")
EXAMINED_LEFT = gettext_noop("The examination is of the left side, but “{term}” is on the right.")
INDICATED_RIGHT = gettext_noop("The indication says right; the conclusion says left.")
INDICATED_LEFT = gettext_noop("The indication says left; the conclusion says right.")
HEADED_RIGHT = gettext_noop("“{term}” stands under a heading for the right side.")
HEADED_LEFT = gettext_noop("“{term}” stands under a heading for the left side.")
SUSPICIOUS_BUT_BENIGN = gettext_noop("“{term}” is suspicious, but the category is BI-RADS {category}.")
BIOPSY_BUT_BENIGN = gettext_noop("A biopsy is recommended, but the category is BI-RADS {category}.")
ROUTINE_BUT_SUSPICIOUS = gettext_noop(
    "The category is BI-RADS {category}, but only routine follow-up is advised."
)
TOO_MUCH_TO_COMPARE = gettext_noop(
    "The report has too many findings and conclusions to compare them all, so notes may be missing."
)
SENTENCE_TOO_LONG = gettext_noop(
    "A sentence is over {most} characters long. The rest of it was not checked, so notes may be missing."
)

# Only earlier releases gave these.
_UNCONCLUDED = gettext_noop("No conclusion was found, and the findings state {terms}.")
_UNSUPPORTED = gettext_noop("No finding supports this conclusion.")

# The two about sides come before DIFFERING, which fits them too.
_SENTENCES = (
    UNCOVERED,
    RIGHT_THEN_LEFT,
    LEFT_THEN_RIGHT,
    DIFFERING,
    STATED_THEN_DENIED,
    DENIED_THEN_STATED,
    NORMAL_THEN_STATED,
    UNDESCRIBED,
    SIGN_THEN_DENIED,
    FINDINGS_DISAGREE,
    DESCRIBED_DENIAL,
    EXAMINED_RIGHT,
    EXAMINED_LEFT,
    INDICATED_RIGHT,
    INDICATED_LEFT,
    HEADED_RIGHT,
    HEADED_LEFT,
    SUSPICIOUS_BUT_BENIGN,
    BIOPSY_BUT_BENIGN,
    ROUTINE_BUT_SUSPICIOUS,
    TOO_MUCH_TO_COMPARE,
    SENTENCE_TOO_LONG,
    _UNCONCLUDED,
    _UNSUPPORTED,
)
_BETWEEN_ALTERNATIVES = re.compile("(?<=”) or (?=“)")


def uncovered(quotes: Iterable[str]) -> str:
    return UNCOVERED.format(alternatives=" or ".join(f"“{quote}”" for quote in dict.fromkeys(quotes)))


def quotes_in(message: str) -> list[str]:
    return re.findall("“([^“”]*)”", message)


def _pattern(sentence: str) -> re.Pattern[str]:
    pattern = ""
    for text, field, _spec, _conversion in Formatter().parse(sentence):
        pattern += re.escape(text)
        if field:
            pattern += f"(?P<{field}>[^;]+)"
    return re.compile(pattern)


_PATTERNS = {sentence: _pattern(sentence) for sentence in _SENTENCES}


def sentence_of(message: str) -> str:
    """Which of the sentences above a message is, or else the message itself."""
    return next((sentence for sentence, pattern in _PATTERNS.items() if pattern.fullmatch(message)), message)


def translated(message: str) -> str:
    """A message in the active language. One that is none of the sentences above stays as it is."""
    for sentence, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(message):
            fields = match.groupdict()
            if sentence == UNCOVERED:
                fields["alternatives"] = _translated_alternatives(fields["alternatives"])
            return _(sentence).format(**fields)
    return message


def _translated_alternatives(alternatives: str) -> str:
    joined, *others = _BETWEEN_ALTERNATIVES.split(alternatives)
    for term in others:
        joined = _("{first} or {second}").format(first=joined, second=term)
    return joined
