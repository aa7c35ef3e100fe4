"""Whether two terms of a report speak of the same place, or of the same thing."""

from classifier.caches import remember
from classifier.checks.statements import Term
from classifier.lexicon.lexicon import Lexicon

_REGIONS = frozenset(
    {"head", "face", "neck", "chest", "abdomen", "pelvis", "limb", "upper_limb", "lower_limb"}
)


@remember()
def organs_of(lexicon: Lexicon, site: str) -> frozenset[str]:
    """The site and all that holds it, short of a whole region. What may be anywhere, as a wall, has none."""
    return (
        frozenset(each for each in lexicon.broader(site) if lexicon.acr(each)) - _REGIONS
        if site
        else frozenset()
    )


def in_same_organ(lexicon: Lexicon, one: Term, other: Term) -> bool:
    return not organs_of(lexicon, one.site).isdisjoint(organs_of(lexicon, other.site))


def may_be_same_place(lexicon: Lexicon, one: Term, other: Term) -> bool:
    is_unknown = not organs_of(lexicon, one.site) or not organs_of(lexicon, other.site)
    return is_unknown or in_same_organ(lexicon, one, other)


def may_be_same_area(lexicon: Lexicon, one: Term, other: Term) -> bool:
    if may_be_same_place(lexicon, one, other):
        return True
    return lexicon.acr(one.site)[:1] == lexicon.acr(other.site)[:1]


def is_kind_of(term: Term, general: Term) -> bool:
    """Wherever the two are: a renal cyst is of the kind that "cyst" names in any organ."""
    return general.concept in term.broader or general.named in term.broader


def are_alike(lexicon: Lexicon, one: Term, other: Term) -> bool:
    """One is a kind of the other or both are lumps, and nothing puts them in different organs."""
    are_lumps = "lesion" in one.broader and "lesion" in other.broader
    is_akin = are_lumps or is_kind_of(one, other) or is_kind_of(other, one)
    return is_akin and may_be_same_place(lexicon, one, other)


def is_sign_of(lexicon: Lexicon, sign: Term, diagnosis: Term) -> bool:
    if not sign.concept or not diagnosis.concept:
        return False
    suggested = _suggested(lexicon, sign.named, sign.concept)
    # A conclusion may leave the place to be understood: "small effusion".
    is_unplaced = not organs_of(lexicon, diagnosis.site) and diagnosis.named != "lesion"
    if is_unplaced and any(
        lexicon.is_a(name, diagnosis.concept) for name in lexicon.suggested_by(sign.concept)
    ):
        return True
    return not suggested.isdisjoint(diagnosis.broader)


@remember()
def _suggested(lexicon: Lexicon, named: str, concept: str) -> frozenset[str]:
    """What it suggests, and what that suggests in turn: a dilated ureter, hydronephrosis, a stone."""
    direct = lexicon.suggested_by(named) | lexicon.suggested_by(concept)
    return direct.union(*(lexicon.suggested_by(name) for name in direct if lexicon.sites(name)))


def bears_out(lexicon: Lexicon, finding: Term, concluded: Term) -> bool:
    if are_alike(lexicon, finding, concluded):
        return True
    return is_sign_of(lexicon, finding, concluded) and may_be_same_area(lexicon, finding, concluded)
