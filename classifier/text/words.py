"""Words, stop words and stems, as the learners use them."""

import threading
from collections.abc import Iterable

import Stemmer

from classifier.text.folding import fold_accents, words
from classifier.text.phrases import phrases, setting

__all__ = ["fold_accents", "stems", "stop_words", "words"]

# A PyStemmer object must not be shared between threads.
_stemmers = threading.local()


def stop_words(language: str) -> frozenset[str]:
    """Words that say nothing of a finding. Negations and sides are not among them."""
    return phrases(language, "stop_words")


def stems(words: Iterable[str], language: str) -> list[str]:
    stemmers = vars(_stemmers)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(setting(language, "stemmer"), 50_000)
    return stemmers[language].stemWords(words)
