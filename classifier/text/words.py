"""Words, stop words and stems."""

import threading
from collections.abc import Callable, Iterable
from functools import cache

import Stemmer

from classifier.caches import remember_words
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
    return list(map(_stem_by(stemmer), words))


@cache
def _stem_by(stemmer: str) -> Callable[[str], str]:
    def stem(word: str) -> str:
        made = vars(_stemmers)
        if stemmer not in made:
            made[stemmer] = Stemmer.Stemmer(stemmer, maxCacheSize=0)
        return made[stemmer].stemWord(word)

    return remember_words(stem)
