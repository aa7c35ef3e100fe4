"""Unknown headers that may open the conclusion of a report in which none was found."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classifier.document import FINDINGS, Sentence
from classifier.text.headers import header_kind, is_organ_label, normalise_header
from classifier.text.lines import BREAKS
from classifier.text.statements import describes, is_heading, opens_like_a_finding

# A few words that open a line or a sentence, before a colon or alone on their line.
_HEADER = re.compile(
    rf"""(?: (?P<own_line>[{BREAKS}]) [ \t*#_]{{0,20}} | [.!?]\ {{1,3}} )
    (?P<header> [^\W\d_]{{1,30}} (?: [ '’/-][^\W\d_]{{1,30}} ){{0,4}} )
    (?= [ *_]{{0,4}} (?: : | (?(own_line)[{BREAKS}]|(?!)) ) )""",
    re.VERBOSE,
)
_MOST_GUESSES = 3
_EXCERPT = 160


class Guess(NamedTuple):
    """`name` is `header` as it is looked up, and `excerpt` how the text below it begins."""

    name: str
    header: str
    excerpt: str


def conclusion_guesses(
    text: str, sentences: Sequence[Sentence], language: str, own: Mapping[str, str]
) -> list[Guess]:
    """The last unknown headers that have findings both above and below them, the very last first."""
    findings = [sentence for sentence in sentences if sentence.section == FINDINGS]
    if len(findings) < 2:
        return []
    guesses: dict[str, Guess] = {}
    end = findings[-1].end
    for match in reversed(list(_HEADER.finditer(text, findings[0].end - 1, end))):
        header = match["header"]
        name = normalise_header(header)
        below = " ".join(text[match.end() : min(end, match.end() + _EXCERPT)].lstrip(" *_:").split())
        if below and name not in own and _may_be_a_header(header, name, language):
            guesses.setdefault(name, Guess(name, header, below))
            if len(guesses) == _MOST_GUESSES:
                break
    return list(guesses.values())


def _may_be_a_header(header: str, name: str, language: str) -> bool:
    if not name or not header[0].isupper() or header_kind(name, language):
        return False
    names_a_part = is_organ_label(name, language) or is_heading(header, language)
    return not (names_a_part or opens_like_a_finding(header, language) or describes(header, language))
