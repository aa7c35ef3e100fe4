"""Finding the elements that a style sheet's selector names, unless that would take far too long."""

import math
import re
from collections import Counter
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from annotator.formats import limits
from classifier.errors import InputError
from classifier.translation import gettext as _

# Some seconds' worth, for one selector.
_MOST_COMPARISONS = 1_000_000_000
_SURELY_FEW_ANCESTORS = 2
_ATTRIBUTE = re.compile(r"\[[^\[\]]*\]")
_ANCESTOR = re.compile(r"(?<=[^\s>+~,(])\s+(?=[^\s>+~,)])")


class Search:
    """The parser tries every earlier sibling for `a ~ b` and `:nth-child`, and every ancestor for `a b`.

    Each further such part of a selector multiplies the tries.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self.elements = tree.css("*")

    def matching(self, selector: str) -> list[LexborNode]:
        if self._comparisons(_ATTRIBUTE.sub("", selector)) > _MOST_COMPARISONS:
            raise InputError(_(limits.TOO_INTRICATE))
        return self._found(selector)

    def _found(self, selector: str) -> list[LexborNode]:
        try:
            return self._tree.css(selector) if selector else []
        except SelectolaxError:
            return []  # A browser, too, passes over a selector that it does not know.

    def _comparisons(self, selector: str) -> int:
        """At most."""
        comparisons = 0
        if siblings := selector.count("~") + (":nth-" in selector):
            comparisons += sum(
                math.comb(size, siblings + 1) * times for size, times in self._families.items()
            )
        *ancestors, last = _ANCESTOR.split(selector)
        if len(ancestors) > _SURELY_FEW_ANCESTORS:
            depths = Counter(self._depths[node.mem_id] for node in self._found(last))
            comparisons += sum(math.comb(depth, len(ancestors)) * times for depth, times in depths.items())
        return comparisons

    @cached_property
    def _parents(self) -> dict[int, int]:
        """Parents come before their children."""
        return {node.mem_id: node.parent.mem_id if node.parent else 0 for node in self.elements}

    @cached_property
    def _families(self) -> Counter[int]:
        """How many elements have each number of children."""
        return Counter(Counter(self._parents.values()).values())

    @cached_property
    def _depths(self) -> Counter[int]:
        depths: Counter[int] = Counter()
        for node, parent in self._parents.items():
            depths[node] = depths[parent] + 1
        return depths
