"""What the default model notes about a single sentence: its words, and what the lexicon makes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from classifier.caches import remember, remember_text, remember_words
from classifier.document import Document
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, QUALITIES, URGENCIES
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention, read_mentions
from classifier.links.knowledge import Names
from classifier.links.words import content_words, grams
from classifier.progress import may_stop
from classifier.text.cues import cues_of
from classifier.text.folding import words
from classifier.text.status import Status, status_reader
from classifier.word_lists import LanguageWords, WordLists

_OPENING_WORDS = 3
_LONGEST_CUE = 4
_LONGEST_HEADING = 5
_LONGEST_PART = 2
_NORMAL = "normal"
_ABNORMAL_QUALITIES = frozenset({"abnormality", "enlarged", "worse", "suspicious"})
"""The qualities that are a finding by themselves."""
_ALTERED = frozenset(
    {"hypoechoic", "hyperechoic", "hypodense", "hyperdense", "hypointense", "hyperintense", "irregular"}
)
"""Those that are one when said of a part of the body, in a sentence that calls nothing normal."""


@dataclass(frozen=True, slots=True)
class Statement:
    stems: tuple[str, ...]
    grams: Names
    terms: Names
    """The stems, with concepts in the place of the words that name any."""
    denied_terms: Names
    substance: Names
    """The terms without qualities, examinations and words of manner, which unrelated sentences share."""
    manner: Names
    """The names of the lists in `manner.toml` that it has an entry of."""
    opening: Names
    """The manner of its first words."""
    sides: Names
    levels: Names
    sizes: frozenset[float]
    numbers: Names
    affirmed: Names
    """The findings and qualities that it states or offers as possible, as named and as they are at their site."""
    denied: Names
    abnormal: Names
    """Those of the affirmed that are a finding by themselves, as "solid" is not."""
    parts: Names
    """The parts of the body that it names, itself or through a finding such as "hepatomegaly"."""
    examined: Names
    """The examinations that it names."""
    statuses: frozenset[Status]
    urgency: float
    """Of the most urgent finding that it affirms, from 0 for none to 1."""
    rules_out: bool
    """It denies a finding by name, as "no abnormality" does not."""
    is_heading: bool
    """It only says what the next sentences are about: "At L4-5:", "LEFT KNEE"."""

    @property
    def refers_back(self) -> bool:
        return "referring" in self.opening

    @property
    def only_names_a_part(self) -> bool:
        return bool(self.parts) and not (self.affirmed or self.reassures) and len(self.stems) <= _LONGEST_PART

    @property
    def is_normal(self) -> bool:
        """It denies something or calls it normal, and affirms no finding."""
        return self.reassures and not self.abnormal

    @property
    def reassures(self) -> bool:
        return bool(self.denied_terms) or _NORMAL in self.affirmed or _NORMAL in self.manner


def read_statements(document: Document, word_lists: WordLists) -> list[Statement]:
    return [
        _statement(document.sentence(index), tuple(mentions), word_lists, document.language)
        for index, mentions in enumerate(read_mentions(document, word_lists))
    ]


# Reports repeat their stock sentences word for word.
@remember_text(100_000)
def _statement(text: str, mentions: tuple[Mention, ...], word_lists: WordLists, language: str) -> Statement:
    may_stop()
    lists, lexicon = word_lists.of(language), word_lists.lexicon
    cues, manner, every = cues_of(lists), _manner_of(lists), words(text)
    content = content_words(every, lists)
    denials = status_reader(lists).denied_spans(text)
    unnamed = _without(text, mentions)
    said = [each for each in mentions if lexicon[each.named].role not in (ANATOMY, EXAMINATIONS)]
    affirmed = _concepts(each for each in said if each.status not in (Status.DENIED, Status.SUPPOSED))
    if any(lexicon.is_a(name, _NORMAL) for name in affirmed):
        affirmed |= {_NORMAL}
    denied_stems = _stems(" ".join(unnamed[start:end] for start, end in denials), lists)
    denied = _concepts(each for each in said if each.status == Status.DENIED)
    parts = frozenset(part for each in mentions for part in _parts(each, lexicon))
    qualities = _ABNORMAL_QUALITIES | _ALTERED if parts and _NORMAL not in affirmed else _ABNORMAL_QUALITIES
    is_bare = not said and not denials and len(content) <= _LONGEST_HEADING
    return Statement(
        stems=tuple(lists.stems(content)),
        grams=frozenset().union(*map(grams, content)),
        terms=_stems(unnamed, lists) | _terms(mentions),
        denied_terms=denied_stems | _terms(each for each in mentions if each.status == Status.DENIED),
        substance=_stems(" ".join(word for word in words(unnamed) if not manner.of_word(word)), lists)
        | _terms(each for each in mentions if lexicon[each.named].role not in (QUALITIES, EXAMINATIONS)),
        manner=manner.of(every),
        opening=manner.of(every[:_OPENING_WORDS]),
        sides=cues.sides(text),
        levels=cues.levels(text),
        sizes=frozenset(cues.sizes(text)),
        numbers=frozenset(word for word in content if word[0].isdigit()),
        affirmed=affirmed,
        denied=denied,
        abnormal=frozenset(name for name in affirmed if lexicon[name].is_finding or name in qualities),
        parts=parts,
        examined=frozenset(each.named for each in mentions if lexicon[each.named].role == EXAMINATIONS),
        statuses=frozenset(each.status for each in said),
        urgency=max((_urgency(name, lexicon) for name in affirmed), default=0),
        rules_out=any(lexicon[name].is_finding for name in denied),
        is_heading=is_bare and (text.isupper() or text.rstrip("* ").endswith((":", ","))),
    )


def _without(text: str, mentions: Sequence[Mention]) -> str:
    """The text with spaces in the place of the lexicon's terms."""
    if not mentions:
        return text
    characters = list(text)
    for mention in mentions:
        characters[mention.start : mention.end] = " " * (mention.end - mention.start)
    return "".join(characters)


def _stems(text: str, lists: LanguageWords) -> Names:
    return frozenset(lists.stems(content_words(words(text), lists)))


def _concepts(mentions: Iterable[Mention]) -> Names:
    return frozenset(name for mention in mentions for name in (mention.named, mention.concept))


def _terms(mentions: Iterable[Mention]) -> Names:
    return frozenset(f"#{name}" for name in _concepts(mentions))


def _parts(mention: Mention, lexicon: Lexicon) -> tuple[str, ...]:
    return () if lexicon[mention.named].role == EXAMINATIONS else lexicon.sites(mention.named)


def _urgency(name: str, lexicon: Lexicon) -> float:
    urgency = lexicon.urgency(name)
    return 1 - URGENCIES.index(urgency) / len(URGENCIES) if urgency else 0


class _Manner:
    """Finds the entries of `manner.toml`."""

    def __init__(self, lists: LanguageWords) -> None:
        self._cues = {
            " ".join(words(entry)) + ("*" if entry.endswith("*") else ""): name
            for name, entries in lists.under("manner").items()
            for entry in entries
        }
        self._opening_phrases = {cue.partition(" ")[0] for cue in self._cues if " " in cue}
        self.of_word = remember_words(self._of_word)

    def _of_word(self, word: str) -> Names:
        forms = [word, *(f"{word[:length]}*" for length in range(4, min(len(word), 12) + 1))]
        return frozenset(self._cues[form] for form in forms if form in self._cues)

    def of(self, every: Sequence[str]) -> Names:
        found = set[str]().union(*map(self.of_word, every))
        for start, word in enumerate(every):
            for size in range(2, _LONGEST_CUE + 1) if word in self._opening_phrases else ():
                found.add(self._cues.get(" ".join(every[start : start + size]), ""))
        return frozenset(found - {""})


_manner_of = remember()(_Manner)
