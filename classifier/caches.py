"""Caches that are bounded by the size of what they hold. `functools.cache` is only for the installed languages' lists.

A hit is a plain dictionary's, since some of these are asked about every word. That rules out `cachetools`, and
keeping the order of use. So a cache has two generations: when the young one is full it becomes the old one, and
what is asked for again moves back.
"""

import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

LONGEST_TEXT = 2000
"""A longer sentence or word is worked out anew each time."""
FOOTPRINT_OF_A_CHARACTER = 12
"""In bytes, of a list of words or titles together with the indexes that are built on it."""
_ENTRY = 20
"""An entry takes about as much room as what is made of so many characters."""
_MOST_BYTES = 256 * 1024**2
"""For the large things in one generation: models, schemes and word lists, which each state their `footprint`."""

_SEVERAL = (tuple, frozenset)

_of_text: WeakValueDictionary[int, "_Cache"] = WeakValueDictionary()
_registering = threading.Lock()
_passing: ContextVar[dict[tuple[int, Any], Any] | None] = ContextVar("passing", default=None)


def _characters(value: object) -> int:
    if isinstance(value, str):
        return len(value)
    characters = 0
    for part in value if isinstance(value, _SEVERAL) else ():
        characters += len(part) if isinstance(part, str) else _characters(part)
    return characters


class _Cache(dict[Any, Any]):
    """It is itself the young generation.

    Threads need no lock. Two may both work out an entry or miscount one, and neither does harm.
    """

    __slots__ = ("__weakref__", "_bytes", "_characters", "_large", "_most_characters", "_old", "_work_out")

    def __init__(self, work_out: Callable[[Any], Any], characters: int) -> None:
        self._work_out, self._most_characters = work_out, characters
        self.forget()

    def forget(self) -> None:
        self._begin_generation(old={})

    def _begin_generation(self, old: dict[Any, Any]) -> None:
        self._old = old
        self.clear()
        self._characters = self._bytes = 0
        self._large: set[int] = set()

    def __missing__(self, key: Any) -> Any:
        old = self._old
        value = old[key] if key in old else self._work_out(key)
        self._keep(key, value, _characters(key))
        return value

    def _keep(self, key: Any, value: Any, characters: int) -> None:
        if self._characters > self._most_characters or self._bytes > _MOST_BYTES:
            self._begin_generation(old=self.copy())
        self[key] = value
        self._characters += _ENTRY + characters
        for part in () if isinstance(key, str) else (*key, value):
            if hasattr(part, "footprint") and id(part) not in self._large:
                self._large.add(id(part))
                self._bytes += part.footprint


class _TextCache(_Cache):
    __slots__ = ("_longest",)

    def __init__(self, work_out: Callable[[Any], Any], characters: int) -> None:
        super().__init__(work_out, characters)
        self._longest = min(LONGEST_TEXT, characters)
        with _registering:
            _of_text[id(self)] = self

    def __missing__(self, key: Any) -> Any:
        passing = _passing.get()
        if passing is not None:
            found = passing.get((id(self), key))
            if found is None:
                # The cache is held too, so that no other can come by its id.
                found = passing[id(self), key] = (self._work_out(key), self)
            return found[0]
        old = self._old
        value = old[key] if key in old else self._work_out(key)
        if self._longest and (characters := _characters(key)) <= self._longest:
            self._keep(key, value, characters)
        return value


def _decorator(
    kind: type[_Cache], characters: int
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    def decorate(function: Any) -> Any:
        cache = kind(lambda arguments: function(*arguments), characters)

        @functools.wraps(function, updated=())
        def remembered(*arguments: Any, **named: Any) -> Any:
            if named:
                bound = inspect.signature(function).bind(*arguments, **named)
                bound.apply_defaults()
                arguments = tuple(bound.arguments.values())
            return cache[arguments]

        remembered.cache_clear = cache.forget  # type: ignore[attr-defined]
        return remembered

    return decorate


def remember(
    characters: int = 1_000_000,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For what is made of word lists, schemes, forms and models, and never of a report.

    `characters` bounds the text among the arguments of one generation.
    """
    return _decorator(_Cache, characters)


def remember_text(characters: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For what is made of a piece of a report or of a file. See `forgetting` and `forget_text`."""
    return _decorator(_TextCache, characters)


def remember_in_passing(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For what is made of a whole report, for the several readers of one paste. It is kept only within `forgetting`."""
    return remember_text(0)(function)


def remember_words(function: Callable[[str], Result], characters: int = 1_000_000) -> Callable[[str], Result]:
    """`remember_text` for a function of one word or sentence. A hit runs no Python code."""
    return _TextCache(function, characters).__getitem__


@contextmanager
def forgetting() -> Iterator[None]:
    """No word or sentence that is first met within this is remembered afterwards."""
    token = _passing.set({})
    try:
        yield
    finally:
        _passing.reset(token)


def forget_text() -> None:
    """Drop every word and sentence that this process remembers."""
    with _registering:
        caches = list(_of_text.values())
    for cache in caches:
        cache.forget()
