"""Words, stop words and stems."""

import threading
from collections.abc import Iterable

import Stemmer

from classifier.text.folding import fold_accents, words
from classifier.text.phrases import phrases, setting

__all__ = ["STEMMERS", "fold_accents", "stem_with", "stems", "stop_words", "words"]

STEMMERS = frozenset(Stemmer.algorithms())

# A PyStemmer object must not be shared between threads.
_stemmers = threading.local()


def stop_words(language: str) -> frozenset[str]:
    """Words that say nothing of a finding. Negations and sides are not among them."""
    return phrases(language, "stop_words")


def stems(words: Iterable[str], language: str) -> list[str]:
    return stem_with(setting(language, "stemmer"), words)


def stem_with(stemmer: str, words: Iterable[str]) -> list[str]:
    """`stemmer` is one of `STEMMERS`, or empty to leave the words whole."""
    if not stemmer:
        return list(words)
    made = vars(_stemmers)
    if stemmer not in made:
        made[stemmer] = Stemmer.Stemmer(stemmer, 50_000)
    return made[stemmer].stemWords(words)
