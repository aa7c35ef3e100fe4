"""A sentence's words, as default models of every format take them."""

from classifier.caches import remember_text
from classifier.word_lists import LanguageWords

_GRAM = 4


def content_words(every: list[str], lists: LanguageWords) -> list[str]:
    # Runs of x stand where de-identification removed a word, so two of them have nothing in common.
    return [word for word in every if word not in lists.stop_words and word.strip("x")]


@remember_text(300_000)
def grams(word: str) -> frozenset[str]:
    marked = f" {word} "
    return frozenset(marked[start : start + _GRAM] for start in range(len(marked) - _GRAM + 1))
