"""What the lexicon says of several concepts at once, as the link features ask for it."""

from collections.abc import Callable, Iterable

from classifier.caches import remember
from classifier.lexicon.concept import QUALITIES
from classifier.lexicon.lexicon import Lexicon

Names = frozenset[str]

# Two findings in one of these need have nothing to do with each other.
_REGIONS = frozenset({"head", "brain", "face", "neck", "chest", "abdomen", "pelvis", "spine"})
_LIMBS = frozenset({"limb", "upper_limb", "lower_limb"})


class Knowledge:
    """Each attribute is a function from concepts to all that any of them is so related to."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.broader = _of_several(lexicon.broader)
        self.own_signs = _of_several(lambda name: lexicon[name].signs + lexicon[name].any)
        self.signs = _of_several(self._signs)
        self.sites = _of_several(lexicon.sites)
        self.organs = _of_several(self._organs)
        self.areas = _of_several(lexicon.areas)
        # A wall or a lobe may be anywhere.
        self.placed = _of_several(lambda name: [name] if lexicon.acr(name) else [])

    def _signs(self, name: str) -> Names:
        """Its own, those of what it is a kind of, and the signs of those signs.

        A quality is too vague to count at one remove: only in the white matter is "hyperintense" a sign of small
        vessel disease.
        """
        direct = self.own_signs(frozenset(self._lexicon.broader(name)))
        return direct | {sign for sign in self.own_signs(direct) if self._lexicon[sign].role != QUALITIES}

    def _organs(self, part: str) -> Names:
        """The part and all that it lies in, short of a whole region."""
        placed = [name for name in self._lexicon.broader(part) if self._lexicon.acr(name)]
        return frozenset(placed[:1]) | (frozenset(placed) - _REGIONS - _LIMBS)


def _of_several(of_one: Callable[[str], Iterable[str]]) -> Callable[[Names], Names]:
    remembered = remember()(lambda name: frozenset(of_one(name)))

    @remember(200_000)
    def of_several(names: Names) -> Names:
        return frozenset().union(*map(remembered, names))

    return of_several


@remember()
def knowledge_of(lexicon: Lexicon) -> Knowledge:
    return Knowledge(lexicon)
