"""Reports as words, read quickly enough for a whole archive."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat

import numpy as np
from scipy import sparse

from classifier.codes.suggestion import Span, merged_spans
from classifier.document import CONCLUSION, Document
from classifier.text.cues import cues_of
from classifier.text.folding import fold_accents
from classifier.word_lists import LanguageWords

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u00ad])+")
_BATCH = 2_000
_NOT_PLAIN = 0
_LONGEST_TERM = 40


def _plain(byte: int) -> int:
    """What a byte of Windows-1252 is in a token: a letter or digit, a space, or else `_NOT_PLAIN`."""
    character = bytes([byte]).decode("cp1252", "ignore")
    folded = fold_accents(character).lower()
    if folded and not _WORD.search(folded):
        return ord(" ")
    return ord(folded) if len(folded) == 1 and folded.isascii() else _NOT_PLAIN


_PLAIN = bytes(map(_plain, range(256)))


def _as_bytes(text: str) -> bytes:
    if text.isascii():
        return text.encode()
    return text.replace("ß", "ss").replace("œ", "oe").encode("cp1252")


def tokens(text: str) -> list[str]:
    """Runs of letters and digits, in lower case and without accents."""
    # Translating bytes is about ten times quicker than folding accents and matching words.
    with suppress(UnicodeEncodeError):
        plain = _as_bytes(text).translate(_PLAIN)
        if _NOT_PLAIN not in plain:
            return plain.decode().split()
    return _WORD.findall(fold_accents(text).lower())


def placed_tokens(text: str) -> Iterator[tuple[str, Span]]:
    for match in _WORD.finditer(text):
        for token in tokens(match[0]):
            yield token, match.span()


def conclusion(document: Document) -> str:
    text = document.text
    return " ".join([text[start:end] for start, end, section in document.sentences if section == CONCLUSION])


def affirmed(text: str, lists: LanguageWords) -> str:
    """The text with what it denies blanked out."""
    parts, place = [], 0
    for start, end in merged_spans(cues_of(lists).negated_spans(text)):
        parts += [text[place:start], " " * (end - start)]
        place = end
    return "".join([*parts, text[place:]])


def is_term(token: str) -> bool:
    """Whether to learn from a token. `L4` and a category's `5` count; dates, ages and numbers do not."""
    digits = sum(map(str.isdigit, token))
    most_digits = 1 if token.isdigit() else 2
    return len(token) <= _LONGEST_TERM and digits <= most_digits


def is_telling(token: str, lists: LanguageWords) -> bool:
    """Whether a word is worth showing to a reader as a reason."""
    return len(token) > 1 and is_term(token) and token not in lists.stop_words


class Numbering(dict[str, int]):
    """Numbers each word as it is first met."""

    def __missing__(self, word: str) -> int:
        number = self[word] = len(self)
        return number


def flatten(rows: Sequence[list[str]], numbers: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The row and the number of every token in turn. A word that a plain mapping lacks is left out."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    words = chain.from_iterable(rows)
    growing = isinstance(numbers, Numbering)
    found = map(numbers.__getitem__, words) if growing else map(numbers.get, words, repeat(-1))
    columns = np.fromiter(found, np.int32, int(lengths.sum()))
    known = columns >= 0
    return np.repeat(np.arange(len(rows), dtype=np.int32), lengths)[known], columns[known]


def count_words(texts: Sequence[str], numbers: Mapping[str, int]) -> sparse.csr_array:
    """(texts, words): how often each text has each word."""
    columns, counts, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)], [np.zeros(1, np.int64)]
    for start in range(0, len(texts), _BATCH):
        batch = [tokens(text) for text in texts[start : start + _BATCH]]
        rows, words = flatten(batch, numbers)
        # A row and a word in one number, so that one sort counts them all.
        keys, times = np.unique(rows.astype(np.int64) << 32 | words, return_counts=True)
        columns.append((keys & 0xFFFFFFFF).astype(np.int32))
        counts.append(times.astype(np.float32))
        lengths.append(np.bincount(keys >> 32, minlength=len(batch)))
    starts = np.cumsum(np.concatenate(lengths), dtype=np.int32)
    parts = (np.concatenate(counts), np.concatenate(columns), starts)
    return sparse.csr_array(parts, shape=(len(texts), len(numbers)))


def learn_words(texts: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """The terms of some texts, and their counts."""
    numbers = Numbering()
    counts = count_words(texts, numbers)
    kept = {word: column for word, column in numbers.items() if word.isalpha() or is_term(word)}
    return list(kept), counts[:, list(kept.values())]


def numbered(words: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(words)}


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale the rows to length 1, in place."""
    sizes = np.diff(matrix.indptr)
    filled = sizes > 0
    if filled.any():
        lengths = np.sqrt(np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][filled]))
        matrix.data /= np.repeat(np.maximum(lengths, 1e-12), sizes[filled])
    return matrix


def rarity(frequencies: np.ndarray, reports: int) -> np.ndarray:
    """The inverse document frequency of terms that so many of the reports have."""
    return (np.log((reports + 1) / (frequencies + 1)) + 1).astype(np.float32)
