import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from classifier import caches
from classifier.caches import (
    forget_text,
    forgetting,
    remember,
    remember_in_passing,
    remember_text,
    remember_words,
)


class Made:
    def __init__(self, text="", footprint=0):
        self.text, self.footprint = text, footprint


def still_held(references):
    gc.collect(0)
    return sum(each() is not None for each in references)


@pytest.mark.parametrize(
    "decorate", [remember_text(10_000), lambda function: remember_words(function, 10_000)]
)
def test_fewer_long_texts_are_held_than_short_ones(decorate):
    def held(length):
        made = decorate(Made)
        return still_held([weakref.ref(made(f"{number:0{length}}")) for number in range(1000)])

    assert held(10) > 300
    assert 10 <= held(1000) <= 22
    assert held(caches.LONGEST_TEXT + 1) == 0


def test_what_is_in_use_outlasts_any_number_of_others():
    made = remember_text(1000)(Made)
    first = made("stock sentence")
    for number in range(1000):
        made(str(number))
        assert made("stock sentence") is first


def test_large_things_are_bounded_by_their_footprint_and_the_latest_is_kept_however_large():
    model = remember()(lambda name: Made(name, footprint=1024**3))
    assert still_held([weakref.ref(model(str(number))) for number in range(10)]) == 2
    assert model("9") is model("9")


def test_a_large_argument_counts_once_and_is_let_go_in_the_end():
    made = remember_text(10**6)(lambda text, lists: Made(text))
    shared = Made(footprint=100 * 1024**2)
    assert still_held([weakref.ref(made(str(number), shared)) for number in range(100)]) == 100
    lists = [Made(footprint=shared.footprint) for _ in range(50)]
    references = [weakref.ref(each) for each in lists]
    while lists:
        made("word", lists.pop())
    assert still_held(references) <= 6


def test_within_forgetting_a_text_is_worked_out_once_and_not_kept():
    for made in (remember_text(10**6)(Made), remember_words(Made), remember_in_passing(Made)):
        for text in ("Jane Doe", "x" * 10_000):
            with forgetting():
                reference = weakref.ref(made(text))
                assert made(text) is reference()
            assert reference() is None


def test_forgetting_text_spares_the_models():
    sentence, model = remember_text(1000)(Made), remember()(Made)
    references = weakref.ref(sentence("Jane Doe")), weakref.ref(model("starter"))
    forget_text()
    assert [each() is not None for each in references] == [False, True]


def test_arguments_may_be_named():
    made = remember()(Made)
    assert made(text="a") is made("a", 0)


def test_threads_that_fill_a_small_cache_get_the_right_answers():
    upper = remember_text(200)(str.upper)
    words = [f"w{number % 97}" for number in range(5000)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda _: list(map(upper, words)), range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert answers == [[word.upper() for word in words]] * 4
