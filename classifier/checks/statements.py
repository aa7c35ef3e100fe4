"""What one sentence affirms and denies, as the completeness check needs it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from classifier.checks.kinds import CRITICAL, MINOR, POSITIVE
from classifier.links.thesaurus.concepts import ANATOMY, concepts_of
from classifier.links.vocabulary import Terms, cue_list, default_lines, has_content, tokens
from classifier.text import cues
from classifier.text.phrases import pattern_of

_LIST_BREAK = re.compile(rf"[,;:]|\b{pattern_of('conjunctions', 'disjunctions')}\b", re.IGNORECASE)


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    weight: str
    """`CRITICAL`, `POSITIVE` or `MINOR`."""


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    language: str
    affirmed: tuple[Mention, ...]
    denied: tuple[Mention, ...]
    content: frozenset[str]
    """The roots of the words that say something."""
    sides: frozenset[str]
    organs: frozenset[str]
    reassuring: bool
    """It names no finding, and is a denial, a word of normality or an assessment category."""

    @property
    def names(self) -> set[str]:
        return {mention.name for mention in self.affirmed}

    @property
    def critical(self) -> bool:
        return any(mention.weight == CRITICAL for mention in self.affirmed)

    def wording(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def qualified(self, mention: Mention) -> frozenset[str]:
        """The content of a term with its qualifiers."""
        return _content(_list_item(self.text, mention.start, mention.end), self.language)


def _list_item(text: str, start: int, end: int) -> str:
    """The part of a list that holds a term: "No acute fracture" in "No acute fracture or mass"."""
    breaks = [match.span() for match in _LIST_BREAK.finditer(text)]
    first = max((after for _, after in breaks if after <= start), default=0)
    last = min((before for before, _ in breaks if before >= end), default=len(text))
    return text[first:last]


def _content(text: str, language: str) -> frozenset[str]:
    return frozenset(token.root for token in tokens(text, language) if has_content(token, language))


@lru_cache(maxsize=32)
def _lexicon(language: str, critical: tuple[str, ...]) -> list[tuple[Terms, str]]:
    # A default critical term that a study strikes off its list is still a positive finding.
    positive = default_lines(language, "positive") + default_lines(language, "critical")
    return [
        (Terms(critical, language), CRITICAL),
        (Terms(positive, language), POSITIVE),
        (Terms(default_lines(language, "minor"), language), MINOR),
    ]


def _mentions(text: str, language: str, critical: tuple[str, ...]) -> list[Mention]:
    mitigated = cue_list(language, "mitigating").occur_in(text)

    def weigh(weight: str, start: int, end: int) -> str:
        if weight == CRITICAL:
            return POSITIVE if cue_list(language, "past").occur_in(_list_item(text, start, end)) else CRITICAL
        return MINOR if mitigated else weight

    found = [
        Mention(start, end, name, weigh(weight, start, end))
        for terms, weight in _lexicon(language, critical)
        for start, end, name in terms.find(text)
    ]
    # A harmless phrase has no name. It is here to hide the terms inside it.
    found += [Mention(start, end, "", "") for start, end, _ in cue_list(language, "harmless").find(text)]
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.end > kept[-1].end:
            kept.append(mention)
    return [mention for mention in kept if mention.name]


@lru_cache(maxsize=20_000)
def read_statement(text: str, language: str, critical: tuple[str, ...]) -> Statement:
    suppositions = [match.end for match in cue_list(language, "hypothetical").find(text)]

    def is_supposed(mention: Mention) -> bool:
        return any(end <= mention.start and ";" not in text[end : mention.start] for end in suppositions)

    affirmed, denied = [], []
    for mention in _mentions(text, language, critical):
        if cues.is_negated(text, mention.start, mention.end, language):
            denied.append(mention)
        elif not is_supposed(mention):
            affirmed.append(mention)
    content = _content(text, language)
    concepts = {concept for token in tokens(text, language) for concept in concepts_of(token.word)}
    calm = bool(cues.negated_spans(text, language)) or cue_list(language, "reassuring").occur_in(text)
    return Statement(
        text=text,
        language=language,
        affirmed=tuple(affirmed),
        denied=tuple(denied),
        content=content,
        sides=cues.sides(text, language),
        organs=frozenset(concept.name for concept in concepts if concept.kind == ANATOMY),
        reassuring=not affirmed and (calm or not content),
    )
