"""How alike two reports are by the lexicon: in the parts of the body that they are about, and in their findings.

A concept brings along all that it is a kind or a part of, so a report on the scaphoid resembles one on the lunate,
in any language. Sites and findings are separate views, which lets each axis trust its own.
"""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.codes.columns import incidence
from classifier.codes.subjects import Reading
from classifier.codes.terms import rarity, tokens, unit_rows
from classifier.document import FINDINGS, HISTORY
from classifier.lexicon.concept import ANATOMY
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention
from classifier.text.status import Status

_SITES, _FINDINGS, _PARTS = VIEWS = ("sites", "findings", "parts")
"""Where anything is said to be; what is found or denied; and the parts of the body that are named outright."""

_BROADER_WEIGHT = 0.6
_DENIED_WEIGHT = 0.5
_LEADING_DECAY = 0.3
"""The principal diagnosis comes first, so later mentions of a conclusion count for less."""
_PARTS_DECAY = 0.15
"""The findings begin with the part that was examined."""
_RARITY_POWER = 0.5

Profile = dict[Hashable, float]
"""A weight for each concept. A denied finding has "no " before its name."""


def _concepts(mention: Mention, view: str, lexicon: Lexicon) -> dict[str, float]:
    """What a mention adds to a view."""
    is_denied, is_anatomy = mention.status == Status.DENIED, lexicon[mention.named].role == ANATOMY
    named, prefix = [], ""
    if view == _FINDINGS and not is_anatomy:
        named, prefix = [mention.named, mention.concept], "no " if is_denied else ""
    elif (view == _SITES and mention.site) or (view == _PARTS and is_anatomy and not is_denied):
        named = [mention.site]
    weight = _DENIED_WEIGHT if is_denied else 1.0
    broader = {prefix + each: weight * _BROADER_WEIGHT for name in named for each in lexicon.broader(name)}
    return broader | {prefix + name: weight for name in named}


def _profile(reading: Reading, view: str, lexicon: Lexicon) -> Profile:
    """The conclusion and the examination's name lead. They count as much as all the rest, however long it is."""
    leading: list[dict[str, float]] = []
    others: list[dict[str, float]] = []
    for passage in reading.passages:
        part = others if passage.section in (HISTORY, FINDINGS) else leading
        part += filter(None, (_concepts(mention, view, lexicon) for mention in passage.mentions))
    profile: Profile = {}
    for part, decay in ((others, _PARTS_DECAY if view == _PARTS else 0), (leading, _LEADING_DECAY)):
        counts: dict[str, float] = {}
        for place, concepts in enumerate(part):
            for name, weight in concepts.items():
                counts[name] = counts.get(name, 0) + weight / (1 + decay * place)
        damped = {name: 1 + math.log(count) if count > 1 else count for name, count in counts.items()}
        length = math.hypot(*damped.values())
        for name, weight in damped.items():
            profile[name] = profile.get(name, 0) + weight / length
    return profile


class _Space:
    """The concepts of the training reports in one view, with the number of reports that had each."""

    def __init__(self, frequencies: Mapping[Hashable, int], reports: int) -> None:
        self.frequencies = frequencies
        self.columns = {name: column for column, name in enumerate(frequencies)}
        self._rarities = rarity(np.array([*frequencies.values(), 0]), reports) ** _RARITY_POWER

    def vectors(self, profiles: Sequence[Profile]) -> sparse.csr_array:
        """(reports, concepts). A concept that no training report had takes its share of a row's length, and is lost."""
        columns = dict(self.columns)
        for profile in profiles:
            for name in profile:
                columns.setdefault(name, len(columns))
        vectors = incidence(profiles, columns)
        vectors.data *= self._rarities[np.minimum(vectors.indices, len(self.columns))]
        return unit_rows(vectors)[:, : len(self.columns)]


class ConceptExamples:
    """The training reports, with which other reports are compared. `by_concept` is (concepts, examples)."""

    def __init__(
        self, spaces: Sequence[_Space], by_concept: Sequence[sparse.csr_array], lexicon: Lexicon
    ) -> None:
        self._spaces, self._by_concept, self._lexicon = spaces, by_concept, lexicon

    @classmethod
    def of(cls, readings: Sequence[Reading], lexicon: Lexicon) -> "ConceptExamples":
        spaces, by_concept = [], []
        for view in VIEWS:
            profiles = [_profile(reading, view, lexicon) for reading in readings]
            spaces.append(_Space(Counter(name for each in profiles for name in each), len(readings)))
            by_concept.append(spaces[-1].vectors(profiles).T.tocsr())
            by_concept[-1].data = by_concept[-1].data.astype(np.float16).astype(np.float32)
        return cls(spaces, by_concept, lexicon)

    def among_themselves(self, view: int) -> np.ndarray:
        examples = self._by_concept[view].toarray()
        return examples.T @ examples

    def cosines(self, readings: Sequence[Reading]) -> list[np.ndarray]:
        """For each view, (reports, examples)."""
        cosines = []
        for view, space, examples in zip(VIEWS, self._spaces, self._by_concept, strict=True):
            vectors = space.vectors([_profile(reading, view, self._lexicon) for reading in readings])
            cosines.append((vectors @ examples).toarray())
        return cosines

    def word_shares(self, reading: Reading, weights: Sequence[np.ndarray]) -> dict[str, float]:
        """What each word adds to a sum of the report's squared cosines, given each view's weights for them."""
        shares: dict[str, float] = {}
        for view, space, examples, by_example in zip(
            VIEWS, self._spaces, self._by_concept, weights, strict=True
        ):
            vector = space.vectors([_profile(reading, view, self._lexicon)]).toarray()[0]
            by_concept = vector * (examples @ (by_example * (vector @ examples)))
            for word, concepts in _naming_words(reading, view, self._lexicon).items():
                columns = [space.columns[name] for name in sorted(concepts) if name in space.columns]
                shares[word] = shares.get(word, 0) + float(by_concept[columns].sum())
        return shares

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header, arrays = {}, {}
        for view, space, examples in zip(VIEWS, self._spaces, self._by_concept, strict=True):
            header[view] = list(space.frequencies)
            arrays[f"{view}_weights"] = examples.data.astype(np.float16)
            arrays[f"{view}_reports"] = examples.indices
            arrays[f"{view}_starts"] = examples.indptr
        return header, arrays

    @classmethod
    def from_parts(
        cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], reports: int, lexicon: Lexicon
    ) -> "ConceptExamples":
        spaces, by_concept = [], []
        for view in VIEWS:
            weights, indices, starts = (arrays[f"{view}_{name}"] for name in ("weights", "reports", "starts"))
            examples = sparse.csr_array(
                (weights.astype(np.float32), indices, starts), shape=(len(set(header[view])), reports)
            )
            modelfile.check_sparse(examples)
            spaces.append(_Space(dict(zip(header[view], np.diff(starts).tolist(), strict=True)), reports))
            by_concept.append(examples)
        return cls(spaces, by_concept, lexicon)


def _naming_words(reading: Reading, view: str, lexicon: Lexicon) -> dict[str, set[str]]:
    """The concepts that each word names. A finding has a site, but it is not the finding's word that says so."""
    named: dict[str, set[str]] = {}
    for passage in reading.passages:
        for mention in passage.mentions:
            if view == _SITES and mention.site not in lexicon.sites(mention.named):
                continue
            for word in tokens(passage.text[mention.start : mention.end]):
                named.setdefault(word, set()).update(_concepts(mention, view, lexicon))
    return named
