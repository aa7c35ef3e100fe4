"""The messages of the completeness check.

A note's message is always English, because it is stored and tells one note from another. `translated` words it for
a reader. Rewording a sentence here reopens the reviewed notes that have it, at their next check.
"""

import re
from collections.abc import Iterable
from string import Formatter

from classifier.translation import gettext as _
from classifier.translation import gettext_noop

UNCOVERED = gettext_noop("No conclusion covers {alternatives}.")
UNCONCLUDED = gettext_noop("No conclusion was found, and the findings state {terms}.")
UNSUPPORTED = gettext_noop("No finding supports this conclusion.")
RIGHT_THEN_LEFT = gettext_noop("The finding says right; the conclusion says left.")
LEFT_THEN_RIGHT = gettext_noop("The finding says left; the conclusion says right.")
DIFFERING = gettext_noop("The finding says {found}; the conclusion says {concluded}.")
STATED_THEN_DENIED = gettext_noop("The finding states “{term}”; the conclusion denies it.")
DENIED_THEN_STATED = gettext_noop("The finding denies “{term}”; the conclusion states it.")

# The two about sides come before DIFFERING, which fits them too.
_SENTENCES = (
    UNCOVERED,
    UNCONCLUDED,
    UNSUPPORTED,
    RIGHT_THEN_LEFT,
    LEFT_THEN_RIGHT,
    DIFFERING,
    STATED_THEN_DENIED,
    DENIED_THEN_STATED,
)
_BETWEEN_ALTERNATIVES = re.compile("(?<=”) or (?=“)")


def uncovered(quoted_terms: Iterable[str]) -> str:
    return UNCOVERED.format(alternatives=" or ".join(quoted_terms))


def _pattern(sentence: str) -> re.Pattern[str]:
    pattern = ""
    for text, field, _spec, _conversion in Formatter().parse(sentence):
        pattern += re.escape(text)
        if field:
            pattern += f"(?P<{field}>[^;]+)"
    return re.compile(pattern)


_PATTERNS = {sentence: _pattern(sentence) for sentence in _SENTENCES}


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
