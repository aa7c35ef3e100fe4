"""Which words go with which nodes of a tree."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from classifier.codes.columns import Columns
from classifier.codes.scheme import Scheme
from classifier.codes.terms import is_telling, placed_tokens
from classifier.document import Document
from classifier.word_lists import WordLists

_TYPICAL_WORDS = 8


def presence(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def one_hot(truth: np.ndarray, size: int) -> sparse.csr_array:
    parts = (np.ones(len(truth), np.float32), truth, np.arange(len(truth) + 1, dtype=np.int32))
    return sparse.csr_array(parts, shape=(len(truth), size))


def g_statistic(
    together: np.ndarray, word: np.ndarray, node: np.ndarray | float, reports: np.ndarray | float
) -> np.ndarray:
    """The log-likelihood ratio of a word and a node, from numbers of reports. Negative where they shun each other."""
    cells = (together, word - together, node - together, reports - word - node + together, reports)
    margins = (word, reports - word, node, reports - node)
    value = sum(xlogy(x, x, dtype=float) for x in cells) - sum(xlogy(x, x, dtype=float) for x in margins)
    return 2 * value * np.sign(together * reports - word * node)


def typical_words(
    documents: Sequence[Document],
    words: Sequence[str],
    counts: sparse.csr_array,
    nodes: Mapping[str, Sequence[str]],
    scheme: Scheme,
    word_lists: WordLists,
) -> dict[str, dict[str, list[str]]]:
    """For each axis and node, the words that set its reports apart from the rest of their macro-area."""
    languages = {document.language for document in documents}
    has = presence(counts)
    frequencies = np.bincount(has.indices, minlength=len(words))
    # A word from a single report may be a name, and says little about a code.
    telling = np.array(
        [all(is_telling(word, word_lists.of(language)) for language in languages) for word in words], bool
    )
    telling &= frequencies > 1
    chosen: dict[str, dict[str, list[int]]] = {}
    for axis, codes in nodes.items():
        columns = Columns(scheme, axis, codes)
        members = (one_hot(columns.of(codes), len(columns)) @ columns.ancestry()).T.tocsr()
        together, sizes = members @ has, np.diff(members.indptr)
        chosen[axis] = {}
        area_words, area_size = frequencies, len(documents)
        for row, node in enumerate(columns.below):
            entries = slice(together.indptr[row], together.indptr[row + 1])
            found, times = together.indices[entries], together.data[entries]
            # An area comes before the nodes below it, which are compared with it unless they fill it.
            among, reports = frequencies, len(documents)
            if node in columns.areas:
                area_words, area_size = np.bincount(found, times, len(words)), sizes[row]
            elif sizes[row] < area_size:
                among, reports = area_words, area_size
            kept = telling[found] & (times >= min(2, sizes[row]))
            found, times = found[kept], times[kept].astype(float)
            strength = g_statistic(times, among[found].astype(float), float(sizes[row]), float(reports))
            best = np.lexsort((found, -strength))[:_TYPICAL_WORDS]
            chosen[axis][node] = found[best[strength[best] > 0]].tolist()
    needed: set[int] = set()
    for by_node in chosen.values():
        needed.update(*by_node.values())
    spellings = _spellings(documents, words, has, needed)
    return {
        axis: {node: [spellings[column] for column in found] for node, found in lists.items()}
        for axis, lists in chosen.items()
    }


def _spellings(
    documents: Sequence[Document], words: Sequence[str], has: sparse.csr_array, needed: set[int]
) -> dict[int, str]:
    """Words with their accents back, as some report that has them writes them."""
    source = np.zeros(len(words), np.int32)
    source[has.indices] = np.repeat(np.arange(len(documents), dtype=np.int32), np.diff(has.indptr))
    written: dict[str, str] = {}
    for row in sorted({int(source[column]) for column in needed}):
        text = documents[row].text
        if not text.isascii():
            written |= {word: text[start:end].lower() for word, (start, end) in placed_tokens(text)}
    return {column: written.get(words[column], words[column]) for column in needed}
