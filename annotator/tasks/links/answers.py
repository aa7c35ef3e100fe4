"""Links as they are stored, a sorted list of [finding, conclusion], and as they are worked with, a set."""

from collections.abc import Iterable, Sequence

from classifier.document import Link


def as_links(stored: Iterable[Sequence[int]]) -> set[Link]:
    return {(link[0], link[1]) for link in stored}


def as_stored(links: Iterable[Sequence[int]]) -> list[list[int]]:
    return sorted([link[0], link[1]] for link in links)
