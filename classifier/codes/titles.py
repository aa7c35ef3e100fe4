"""Matching the stems of a scheme's titles, for stored models of formats 1 and 2. New ones use `lexicon_scorer`."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from classifier.caches import remember, remember_words
from classifier.codes import acr
from classifier.codes.columns import Columns, incidence, softmax
from classifier.codes.scheme import ANATOMY, PATHOLOGY, Scheme
from classifier.codes.terms import affirmed, conclusion, is_telling, tokens
from classifier.document import Document
from classifier.text.cues import cues_of
from classifier.word_lists import LanguageWords, WordLists

_OPENING_WORDS = 12
_BODY_WEIGHT = 0.6
_SHORTEST_PART = 5
_SHARPNESS = 4.0
_DEPTH_COST = 0.12
_PATHOLOGY_SAY = 0.3
_NORMAL, _UNSPECIFIED = "11", "99"
_UNLISTED = 0.5
"""The share of probability kept back for codes that no title leads to."""


def titled_codes(scheme: Scheme, axis: str) -> set[str]:
    """The legal codes that have a title. A titled ACR node that is too shallow gives its generic child."""
    titled = {node for node in scheme.nodes(axis) if scheme.title(axis, node)}
    codes = {node for node in titled if scheme.is_legal(axis, node)}
    if axis == ANATOMY:
        codes |= {acr.repair(node, "")[0] for node in titled if len(node) == 1}
    elif axis == PATHOLOGY:
        codes |= {node[0] + acr.repair("", node[1])[1] for node in titled if len(node) == 2}
    return codes


def _keywords_in(lists: LanguageWords, axis: str, node: str) -> list[str]:
    """The words that a stored model has for a node of the ACR Index, besides its title."""
    if own := lists[f"outline.{axis}.{node}"]:
        return own
    if len(node) == 1:
        return lists[f"outline.area.{node}"]
    return lists[f"outline.every_area.{node[1:]}"] if axis == PATHOLOGY else []


class _Index:
    """The titles and keywords of a scheme as phrases of stems in one language."""

    def __init__(self, scheme: Scheme, lists: LanguageWords) -> None:
        self._lists = lists
        named = {
            axis: [self._phrases(scheme, axis, node) for node in scheme.nodes(axis)] for axis in scheme.axes
        }
        phrases = sorted({phrase for nodes in named.values() for node in nodes for phrase in node})
        uses = Counter(stem for phrase in phrases for stem in phrase)
        rarity = {stem: math.log(1 + len(phrases) / times) for stem, times in uses.items()}
        shares: list[dict[Hashable, float]] = [
            {stem: rarity[stem] / sum(rarity[other] for other in phrase) for stem in phrase}
            for phrase in phrases
        ]
        self.stems: dict[Hashable, int] = {stem: column for column, stem in enumerate(uses)}
        self.phrases = incidence(shares, self.stems).T.tocsr()
        keys: dict[Hashable, int] = {phrase: column for column, phrase in enumerate(phrases)}
        self.nodes = {
            axis: incidence([dict.fromkeys(node, 1.0) for node in nodes], keys).T.tocsr()
            for axis, nodes in named.items()
        }
        self.stems_in = remember_words(self._stems_in)

    def _phrases(self, scheme: Scheme, axis: str, node: str) -> set[tuple[str, ...]]:
        keywords = _keywords_in(self._lists, axis, node) if scheme.is_acr else []
        phrases = set()
        for name in (scheme.title(axis, node), *keywords):
            words = [word for word in tokens(name) if is_telling(word, self._lists)]
            phrases.add(tuple(sorted(set(self._lists.stems(words)))))
        return phrases - {()}

    def _stems_in(self, word: str) -> tuple[str, ...]:
        """The titles' stems that a word has. A German compound may have several."""
        if not is_telling(word, self._lists):
            return ()
        found = set(self._lists.stems([word]))
        if self._lists.has_compounds:
            size = len(word)
            found |= {word[i:j] for i in range(size) for j in range(i + _SHORTEST_PART, size + 1)}
        return tuple(sorted(stem for stem in found if stem in self.stems))

    def mentions(self, document: Document) -> dict[Hashable, float]:
        """How prominently a report affirms each stem. Its opening names the examination."""
        words = tokens(affirmed(document.text, self._lists))
        prominent = words[:_OPENING_WORDS] + tokens(affirmed(conclusion(document), self._lists))
        weights: dict[Hashable, float] = {}
        for part, weight in ((words, _BODY_WEIGHT), (prominent, 1.0)):
            for word in dict.fromkeys(part):
                for stem in self.stems_in(word):
                    weights[stem] = weight
        return weights


@remember()
def _index(scheme: Scheme, lists: LanguageWords) -> _Index:
    return _Index(scheme, lists)


class TitleMatcher:
    """How well reports match the title of each node."""

    def __init__(self, scheme: Scheme, word_lists: WordLists) -> None:
        self.scheme, self._word_lists = scheme, word_lists
        self.nodes = {axis: scheme.nodes(axis) for axis in scheme.axes}

    def scores(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """For each axis, (documents, nodes): 0 for no match, and about 1 for a good one."""
        scores = {
            axis: np.zeros((len(documents), len(nodes)), np.float32) for axis, nodes in self.nodes.items()
        }
        for language in {document.language for document in documents}:
            index = _index(self.scheme, self._word_lists.of(language))
            if not index.stems:
                continue
            rows = [row for row, document in enumerate(documents) if document.language == language]
            matched = incidence([index.mentions(documents[row]) for row in rows], index.stems) @ index.phrases
            # Squaring makes half of a title worth much less than the whole.
            matched.data **= 2
            for axis, found in scores.items():
                found[rows] = np.log1p((matched @ index.nodes[axis]).toarray())
        return scores

    def word_weights(self, words: Sequence[str], language: str, parts: Mapping[str, str]) -> np.ndarray:
        """How much each word has of the titles on the way to a code."""
        index = _index(self.scheme, self._word_lists.of(language))
        weights = np.zeros(len(index.stems))
        for axis, node in parts.items():
            path = self.scheme.path(axis, node)
            weights += index.phrases @ (index.nodes[axis] @ np.isin(self.nodes[axis], path))
        return np.array([sum(weights[index.stems[stem]] for stem in index.stems_in(word)) for word in words])


def _only_denies(document: Document, word_lists: WordLists) -> bool:
    """Whether there is a conclusion, and each of its sentences denies something."""
    sentences = [document.sentence(index) for index in document.conclusions]
    cues = cues_of(word_lists.of(document.language))
    return bool(sentences) and all(cues.negated_spans(sentence) for sentence in sentences)


class TitleScorer:
    """The fallback's probabilities. They rank codes, and no data has calibrated them."""

    name = "titles"

    def __init__(self, scheme: Scheme, word_lists: WordLists) -> None:
        self.scheme, self._word_lists = scheme, word_lists
        self._matcher = TitleMatcher(scheme, word_lists)
        codes = {axis: titled_codes(scheme, axis) for axis in scheme.axes}
        if scheme.is_acr:
            areas = {code[0] for code in codes[ANATOMY]} & {code[0] for code in codes[PATHOLOGY]}
            unspecified = {area + _UNSPECIFIED for area in areas}
            codes[PATHOLOGY] |= {
                code for code in unspecified if not scheme.official or scheme.has(PATHOLOGY, code)
            }
            codes = {axis: {code for code in found if code[0] in areas} for axis, found in codes.items()}
        self.columns = {axis: Columns(scheme, axis, found) for axis, found in codes.items()}
        self._ancestry: dict[str, sparse.csr_array] = {
            axis: columns.ancestry(self._matcher.nodes[axis]) for axis, columns in self.columns.items()
        }
        self._costs = {
            axis: np.array([self._cost(axis, path) for path in columns.paths], np.float32)
            for axis, columns in self.columns.items()
        }

    def _cost(self, axis: str, path: list[str]) -> float:
        """What a code must earn: where nothing matches, the generic ones come first."""
        digits = path[-1][1:]
        steps = len(path)
        if (axis, digits) in ((ANATOMY, "0"), (PATHOLOGY, _UNSPECIFIED)):
            steps -= 2
        if axis == PATHOLOGY and digits[1:] == "9":  # "not further specified"
            steps -= 1
        return _DEPTH_COST * steps

    def _matches(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        """The titles' matches. Only a conclusion can make a report normal: most findings call something so."""
        scores = self._matcher.scores(documents)
        if self.scheme.is_acr:
            verdicts = [Document(conclusion(each) or each.text, language=each.language) for each in documents]
            concluded = self._matcher.scores(verdicts)[PATHOLOGY]
            nodes = self._matcher.nodes[PATHOLOGY]
            normal = np.array([node[1:2] == _NORMAL[0] for node in nodes], bool)
            scores[PATHOLOGY] = np.where(normal, concluded, (concluded + scores[PATHOLOGY]) / 2)
            denials = [_only_denies(document, self._word_lists) for document in documents]
            scores[PATHOLOGY] += np.outer(denials, [node[1:] == _NORMAL for node in nodes]) * _BODY_WEIGHT
        return scores

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        logits = {
            axis: _SHARPNESS * (scores @ self._ancestry[axis].T - self._costs[axis])
            for axis, scores in self._matches(documents).items()
        }
        # The body part tells the macro-area: most pathologies have the same title in every area.
        peaks = {
            axis: np.maximum.reduceat(found, self.columns[axis].area_starts, axis=1)
            for axis, found in logits.items()
        }
        votes = [peak * _PATHOLOGY_SAY if axis == PATHOLOGY else peak for axis, peak in peaks.items()]
        areas = softmax(np.sum(votes, axis=0))
        return {
            axis: self.columns[axis].with_areas(softmax(found), areas * (1 - _UNLISTED))
            for axis, found in logits.items()
        }

    def word_weights(self, document: Document, words: Sequence[str], parts: Mapping[str, str]) -> np.ndarray:
        stated = set(tokens(affirmed(document.text, self._word_lists.of(document.language))))
        weights = self._matcher.word_weights(words, document.language, parts)
        return np.where([word in stated for word in words], weights, 0.0)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {}, {}
