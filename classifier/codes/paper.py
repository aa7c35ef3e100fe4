"""The coder of Baccianella, Esuli and Sebastiani (2013): binary stems into two TreeBoost trees."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from classifier import modelfile
from classifier.caches import remember, remember_words
from classifier.codes.scheme import Scheme, too_short
from classifier.codes.suggestion import RANKED, CodeSuggestion, Span
from classifier.document import Document
from classifier.errors import TooLittleData
from classifier.folds import assign_folds, group_reports
from classifier.text.folding import words
from classifier.translation import gettext as _
from classifier.word_lists import LanguageWords, WordLists, installed

if TYPE_CHECKING:
    from classifier.codes.treeboost import TreeBoost

KIND = "codes-paper"
_TOPICS = ("stemmer", "stop_words")
_BATCH = 2_000
_SHOWN_WORDS = 8
_MOST_CALIBRATING = 8_000
_CALIBRATION_PARTS = 3
_CHUNK = re.compile(r"[^\W_]+")


def _term(lists: LanguageWords, word: str) -> str:
    """A word's stem, or nothing for a stop word or a number."""
    if word in lists.stop_words or not any(character.isalpha() for character in word):
        return ""
    return lists.stems([word])[0]


@remember()
def _term_finder(lists: LanguageWords) -> Callable[[str], str]:
    return remember_words(partial(_term, lists))


def terms(document: Document, word_lists: WordLists) -> set[str]:
    term_of = _term_finder(word_lists.of(document.language))
    return {term_of(word) for word in set(words(document.text))} - {""}


def term_matrix(
    documents: Sequence[Document], columns: Mapping[str, int], word_lists: WordLists
) -> sparse.csr_array:
    """(documents, terms): 1 where a report has the stem."""
    rows = []
    for document in documents:
        known = sorted(columns[term] for term in terms(document, word_lists) if term in columns)
        rows.append(np.array(known, dtype=np.int32))
    indices = np.concatenate(rows) if rows else np.zeros(0, dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(rows), len(columns)))


def vocabulary(documents: Sequence[Document], word_lists: WordLists) -> dict[str, int]:
    found: set[str] = set()
    for document in documents:
        found |= terms(document, word_lists)
    return {term: column for column, term in enumerate(sorted(found))}


class PaperCoder:
    """A `Coder`. Its code is the paper's; its probabilities, which the paper has none of, are ours."""

    kind = KIND
    several = False
    method = "paper"

    def __init__(
        self, scheme: Scheme, stems: Sequence[str], trees: Mapping[str, TreeBoost], word_lists: WordLists
    ) -> None:
        self.word_lists = word_lists
        self.scheme, self.stems, self.trees = scheme, list(stems), trees
        self.codes: dict[str, list[str]] = {axis: tree.classes_.tolist() for axis, tree in trees.items()}
        self._columns = {term: column for column, term in enumerate(stems)}

    def probabilities(self, documents: Sequence[Document]) -> dict[str, np.ndarray]:
        if not documents:
            return {axis: np.zeros((0, len(codes))) for axis, codes in self.codes.items()}
        X = term_matrix(documents, self._columns, self.word_lists)
        return {axis: tree.predict_proba(X) for axis, tree in self.trees.items()}

    def suggest(self, documents: Sequence[Document]) -> list[CodeSuggestion | None]:
        suggestions: list[CodeSuggestion | None] = []
        for start in range(0, len(documents), _BATCH):
            batch = documents[start : start + _BATCH]
            ranked = {
                axis: _ranked(found, self.codes[axis]) for axis, found in self.probabilities(batch).items()
            }
            for i, document in enumerate(batch):
                best = {axis: lists[i] for axis, lists in ranked.items()}
                suggestions.append(None if too_short(document.text) else self._suggestion(best))
        return suggestions

    def evidence(self, document: Document, code: str) -> list[Span]:
        steps = [
            (axis, step)
            for axis, node in self.scheme.parts(code).items()
            for step in self.scheme.path(axis, node)
        ]
        weights = sum(self._weights(axis, step) for axis, step in steps)
        weights = weights * term_matrix([document], self._columns, self.word_lists).toarray()[0]
        telling = set(self._heaviest(weights))
        return [
            chunk.span()
            for chunk in _CHUNK.finditer(document.text)
            if terms(Document(chunk[0], language=document.language), self.word_lists) & telling
        ]

    def typical_words(self, axis: str, code: str) -> list[str]:
        if code not in self.trees[axis].nodes_:
            return []
        # An only child has no pivots of its own: the words that lead to it are an ancestor's.
        for step in reversed(self.scheme.path(axis, code)):
            if found := self._heaviest(self._weights(axis, step)):
                return found
        return []

    def to_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header and the arrays that `load_paper` takes."""
        nodes = {axis: tree.nodes_ for axis, tree in self.trees.items()}
        arrays: dict[str, np.ndarray] = {}
        for axis, tree in self.trees.items():
            coef = tree.coef_.tocoo()
            parts = {"parents": tree.parents_, "intercept": tree.intercept_}
            parts |= {"weights": coef.data, "rows": coef.row, "columns": coef.col}
            arrays |= {f"{axis}_{name}": array for name, array in parts.items()}
        sharpness = {axis: tree.sharpness for axis, tree in self.trees.items()}
        header = {
            "scheme": self.scheme.to_json(),
            "word_lists": self.word_lists.to_json(),
            "stems": self.stems,
            "nodes": nodes,
            "sharpness": sharpness,
        }
        return header, arrays

    def to_bytes(self) -> bytes:
        return modelfile.pack(KIND, *self.to_parts())

    def _suggestion(self, ranked: dict[str, list[tuple[str, float]]]) -> CodeSuggestion:
        nodes, confidence = {}, 1.0
        for axis, entries in ranked.items():
            nodes[axis], probability = entries[0]
            confidence *= probability
        return CodeSuggestion(self.scheme.join(nodes), confidence, ranked)

    def _weights(self, axis: str, node: str) -> np.ndarray:
        tree = self.trees[axis]
        if node not in tree.nodes_:
            return np.zeros(len(self.stems))
        return tree.coef_[[tree.nodes_.index(node)]].toarray()[0]

    def _heaviest(self, weights: np.ndarray) -> list[str]:
        return [self.stems[i] for i in np.argsort(-weights, kind="stable")[:_SHOWN_WORDS] if weights[i] > 0]


def _ranked(probabilities: np.ndarray, codes: list[str]) -> list[list[tuple[str, float]]]:
    count = min(RANKED, len(codes))
    best = np.argpartition(-probabilities, count - 1, axis=1)[:, :count]
    return [
        sorted(((codes[column], float(row[column])) for column in columns), key=lambda e: (-e[1], e[0]))
        for row, columns in zip(probabilities, best, strict=True)
    ]


def _tree(scheme: Scheme, axis: str, rounds: int | None = None, n_jobs: int | None = None) -> TreeBoost:
    # These load scikit-learn, which would double the time that every command and server takes to start.
    from classifier.codes.mpboost import ROUNDS
    from classifier.codes.treeboost import TreeBoost

    rounds = ROUNDS if rounds is None else rounds
    return TreeBoost(rounds, scheme.least_depth(axis), partial(scheme.path, axis), n_jobs)


def _fit_trees(
    X: sparse.csr_array,
    nodes: Mapping[str, np.ndarray],
    scheme: Scheme,
    rounds: int | None,
    n_jobs: int | None,
) -> dict[str, TreeBoost]:
    trees: dict[str, TreeBoost] = {}
    for axis in scheme.axes:
        trees[axis] = _tree(scheme, axis, rounds, n_jobs).fit(
            X, nodes[axis], first_level=trees.get(scheme.axes[0])
        )
    return trees


def _best_sharpness(tree: TreeBoost, X: sparse.csr_array, truth: np.ndarray) -> float:
    """Boosted scores grow without bound on few reports. This scale makes them honest on unseen ones."""
    right = tree.predict(X) == truth

    def error(sharpness: float) -> float:
        confidence = tree.set_params(sharpness=sharpness).predict_proba(X).max(axis=1)
        return float(np.square(confidence - right).mean())

    return min(np.geomspace(0.01, 2, 16).tolist(), key=error)


def fit_paper(
    documents: Sequence[Document],
    codes: Sequence[str],
    scheme: Scheme,
    n_jobs: int | None = None,
    *,
    rounds: int | None = None,
) -> PaperCoder:
    """Train on reports and their whole codes."""
    word_lists = installed().only(_TOPICS)
    columns = vocabulary(documents, word_lists)
    if not columns:
        raise TooLittleData(_("The coded reports have no words to learn from."))
    X = term_matrix(documents, columns, word_lists)
    nodes = {axis: np.array([scheme.parts(code)[axis] for code in codes]) for axis in scheme.axes}
    trees = _fit_trees(X, nodes, scheme, rounds, n_jobs)
    sample = np.random.default_rng(0).permutation(len(documents))[:_MOST_CALIBRATING]
    groups = group_reports([documents[row].text for row in sample])
    if groups.max() >= _CALIBRATION_PARTS:
        tested = assign_folds(groups, _CALIBRATION_PARTS) == 0
        learn, test = sample[~tested], sample[tested]
        trial = _fit_trees(
            X[learn], {axis: found[learn] for axis, found in nodes.items()}, scheme, rounds, n_jobs
        )
        for axis, tree in trees.items():
            tree.sharpness = _best_sharpness(trial[axis], X[test], nodes[axis][test])
    # Only pivots matter from here on, so the model need not hold the reports' other words.
    used = np.concatenate([tree.coef_.indices for tree in trees.values()])
    pivots = np.union1d(used, [0])  # never none, since a tree needs a column
    for tree in trees.values():
        tree.restore(tree.nodes_, tree.parents_, tree.coef_[:, pivots], tree.intercept_)
    all_stems = list(columns)
    return PaperCoder(scheme, [all_stems[column] for column in pivots], trees, word_lists)


def load_paper(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> PaperCoder:
    with modelfile.refusing_damage():
        modelfile.require(all(isinstance(stem, str) for stem in header["stems"]))
        scheme, trees = Scheme.from_json(header["scheme"]), {}
        for axis in scheme.axes:
            nodes = header["nodes"][axis]
            entries = (arrays[f"{axis}_weights"], (arrays[f"{axis}_rows"], arrays[f"{axis}_columns"]))
            coef = sparse.csr_array(entries, shape=(len(nodes), len(header["stems"])))
            trees[axis] = _tree(scheme, axis).restore(
                nodes, arrays[f"{axis}_parents"], coef, arrays[f"{axis}_intercept"]
            )
            trees[axis].sharpness = float(header["sharpness"][axis])
        return PaperCoder(scheme, header["stems"], trees, modelfile.word_lists(header, _TOPICS))
