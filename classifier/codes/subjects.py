"""What a report is about, whatever the scheme: its findings by their claim to be coded, and the region examined."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from classifier.codes.normality import weigh
from classifier.codes.passages import Passage, read_passages
from classifier.codes.suggestion import Span
from classifier.document import HISTORY, Document
from classifier.lexicon.concept import (
    ANATOMY,
    CRITICAL,
    DIAGNOSES,
    EXAMINATIONS,
    HARMLESS,
    MINOR,
    NOTABLE,
    SIGNS,
    TREATMENTS,
)
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import Mention
from classifier.text.status import Status
from classifier.word_lists import WordLists

_CANCER, _METASTASIS, _INFECTION = "cancer", "metastasis", "infection"

# A mention's weight is the product of its passage's, its status, its role and its urgency.
_LAST_FINDINGS = 0.4
_EACH_LATER_FINDING = 0.85
_STATUS = {Status.STATED: 1.0, Status.UNCERTAIN: 0.8, Status.PAST: 0.3, Status.SUPPOSED: 0.15}
_ROLE = {DIAGNOSES: 1.0, SIGNS: 0.5, TREATMENTS: 0.5}
_URGENCY = {CRITICAL: 1.5, NOTABLE: 1.0, MINOR: 0.6, HARMLESS: 0.2}
_KNOWN_CANCER = 0.45
"""A cancer in the history is why the patient came, whatever the images show."""
_NOT_FOUND = 0.6
"""For what the patient has had, and the report denies."""
_COMPLAINT = 0.15
_UNSITED = 0.4
"""For a sign that could be anything anywhere, such as a thickening."""

_REPEATED = 0.3
"""The share that each further mention adds."""
_PASSED_ON = 0.4
"""The share of a sign's weight that goes to the diagnosis which explains it."""
_PASSED_ON_FULLY = 0.8
"""The same for a vaguer name of the diagnosis, and for any sign of a cancer."""
_MOST_DIAGNOSES = 30
_IMPLIED = 0.35
_OUTSIDE_THE_REGION = 0.3

_HEADING_VOTES = 4.0


@dataclass(slots=True)
class Subject:
    """A finding that the report could be coded by."""

    concept: str
    named: str
    site: str
    weight: float
    spans: list[Span]
    passage: int
    """The number of the passage that says most for it."""


@dataclass(slots=True)
class Reading:
    passages: list[Passage]
    subjects: list[Subject] = field(default_factory=list)
    sites: dict[str, float] = field(default_factory=dict)
    """The votes for each part of the body as the one examined."""
    areas: dict[str, float] = field(default_factory=dict)
    """The same for each ACR macro-area. They sum to 1."""
    normal: float = 0
    """The weight of "nothing is wrong"."""
    normal_spans: list[Span] = field(default_factory=list)
    unread: float = 0
    """The weight of a finding that the lexicon lacks."""


def read_report(document: Document, word_lists: WordLists) -> Reading:
    lexicon = word_lists.lexicon
    reading = Reading(read_passages(document, word_lists))
    _vote_on_region(reading, lexicon)
    reading.subjects = _subjects(reading.passages, lexicon)
    _explain(reading, lexicon)
    most = max(reading.areas.values(), default=0)
    for subject in reading.subjects:
        if area := area_of(subject, lexicon):
            inside = min(1, 2 * reading.areas.get(area, 0) / most) if most else 1
            subject.weight *= _OUTSIDE_THE_REGION + (1 - _OUTSIDE_THE_REGION) * inside
    reading.normal, reading.normal_spans, reading.unread = weigh(
        reading.passages, word_lists, document.language
    )
    return reading


def area_of(subject: Subject, lexicon: Lexicon) -> str:
    """Blank where it could be anywhere."""
    return lexicon.acr(subject.site)[:1] if subject.site else ""


def _vote_on_region(reading: Reading, lexicon: Lexicon) -> None:
    """What is denied votes too: nobody denies a pneumothorax in a knee."""
    sites: dict[str, float] = defaultdict(float)
    areas: dict[str, float] = defaultdict(float)
    for passage in reading.passages:
        names_the_examination = not passage.section or (
            passage is reading.passages[0]
            and any(lexicon[each.named].role == EXAMINATIONS for each in passage.mentions)
        )
        votes = _HEADING_VOTES if names_the_examination else 0.5 if passage.section == HISTORY else 1.0
        for name in dict.fromkeys(mention.named for mention in passage.mentions):
            placed = [site for site in lexicon.sites(name) if lexicon.acr(site)]
            for site in placed:
                sites[site] += votes / len(placed)
                areas[lexicon.acr(site)[:1]] += votes / len(placed)
    total = sum(areas.values())
    reading.sites, reading.areas = dict(sites), {area: votes / total for area, votes in areas.items()}


def _is_malignant(name: str, lexicon: Lexicon) -> bool:
    return any(lexicon.is_a(name, kind) for kind in (_CANCER, _METASTASIS))


def _weight(mention: Mention, passage: Passage, lexicon: Lexicon) -> float:
    concept = lexicon[mention.concept]
    urgency = lexicon.urgency(concept.name) or HARMLESS
    is_background = passage.section in (HISTORY, "") or mention.status == Status.PAST
    if is_background and mention.status != Status.SUPPOSED:
        if _is_malignant(concept.name, lexicon):
            return _KNOWN_CANCER
        if concept.role == SIGNS and urgency == HARMLESS:
            return _COMPLAINT
    weight = passage.weight * _STATUS[mention.status] * _ROLE[concept.role] * _URGENCY[urgency]
    is_vague = not lexicon.icd10(concept.name) and not lexicon.acr(concept.name)
    return weight * _UNSITED if is_vague else weight


def _subjects(passages: Sequence[Passage], lexicon: Lexicon) -> list[Subject]:
    denied = {
        mention.concept
        for passage in passages
        for mention in passage.mentions
        if mention.status == Status.DENIED and passage.section != HISTORY
    }
    mentioned = []
    for number, passage in enumerate(passages):
        order = 1.0
        qualifying = _only_qualifying(passage.mentions, lexicon)
        for mention in _apart_from_their_primary(passage.mentions, lexicon):
            concept = lexicon[mention.concept]
            if not concept.is_finding or mention.status == Status.DENIED:
                continue
            if mention in qualifying:
                continue
            weight = _weight(mention, passage, lexicon) * order
            is_background = passage.section in (HISTORY, "") or mention.status in (
                Status.PAST,
                Status.SUPPOSED,
            )
            if is_background and concept.name in denied:
                weight *= _NOT_FOUND if mention.status in (Status.STATED, Status.PAST) else 0
            spans = [passage.span(mention)]
            mentioned.append(Subject(concept.name, mention.named, mention.site, weight, spans, number))
            if concept.role == DIAGNOSES:
                order = max(order * _EACH_LATER_FINDING, _LAST_FINDINGS)
    subjects: dict[tuple[str, str], Subject] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for each in sorted(mentioned, key=lambda each: -each.weight):
        key = each.concept, area_of(each, lexicon)
        first = subjects.setdefault(key, each)
        if first is not each:
            repeats[key] += 1
            first.weight += _REPEATED * each.weight / repeats[key]
            first.spans += each.spans
    return list(subjects.values())


def _only_qualifying(mentions: Sequence[Mention], lexicon: Lexicon) -> set[Mention]:
    """An "infectious colitis" is one diagnosis, with no second infection of unknown place."""
    infections = [each for each in mentions if each.concept == _INFECTION]
    diagnoses = [each for each in mentions if lexicon[each.concept].role == DIAGNOSES] if infections else []
    starts, ends = {each.start for each in diagnoses}, {each.end for each in diagnoses}
    return {each for each in infections if each.end + 1 in starts or each.start - 1 in ends}


def _apart_from_their_primary(mentions: Sequence[Mention], lexicon: Lexicon) -> Iterator[Mention]:
    """In "metastases of a breast cancer", the breast is not where they are."""
    primaries = {
        lexicon.acr(each.site)[:2] for each in mentions if each.site and lexicon.is_a(each.named, _CANCER)
    }
    others = (each.site for each in mentions if primaries and lexicon[each.named].role == ANATOMY)
    site = next((each for each in others if lexicon.acr(each)[:2] not in ("", *primaries)), "")
    for mention in mentions:
        is_spread = lexicon.is_a(mention.named, _METASTASIS) and not lexicon.areas(mention.named)
        if is_spread and mention.site and lexicon.acr(mention.site)[:2] in primaries:
            concept = lexicon.at_site(mention.named, site) if site else None
            yield mention._replace(concept=concept or mention.named, site=site)
        else:
            yield mention


def _explain(reading: Reading, lexicon: Lexicon) -> None:
    """Let signs and vaguer names support the diagnosis that they lead to. Several may imply one that is not named."""
    subjects = reading.subjects
    diagnoses = [each for each in subjects if lexicon[each.concept].role == DIAGNOSES][:_MOST_DIAGNOSES]
    unexplained = []
    for subject in subjects:
        explaining = [each for each in diagnoses if _explains(each, subject, lexicon)]
        if not explaining:
            unexplained.append(subject)
            continue
        diagnosis = explaining[0]
        is_the_same = lexicon[subject.concept].role == DIAGNOSES
        fully = is_the_same or _is_malignant(diagnosis.concept, lexicon)
        passed = subject.weight * (_PASSED_ON_FULLY if fully else _PASSED_ON)
        # A sign cannot make much of what is only asked about.
        passed = passed if is_the_same else min(passed, diagnosis.weight)
        subject.weight -= passed
        diagnosis.weight += passed
        diagnosis.spans += subject.spans
        if not area_of(diagnosis, lexicon) and area_of(subject, lexicon):
            diagnosis.site = subject.site
    subjects += _implied(reading, unexplained, lexicon)


def _explains(diagnosis: Subject, other: Subject, lexicon: Lexicon) -> bool:
    areas = {area_of(diagnosis, lexicon), area_of(other, lexicon)} - {""}
    if diagnosis.concept == other.concept or len(areas) > 1:
        return False
    if lexicon.is_a(diagnosis.concept, other.concept):
        return True
    suggested = lexicon.suggested_by(other.concept)
    return lexicon[other.concept].role == SIGNS and not suggested.isdisjoint(
        lexicon.broader(diagnosis.concept)
    )


def _implied(reading: Reading, unexplained: Sequence[Subject], lexicon: Lexicon) -> Iterator[Subject]:
    """The diagnoses of the region that the signs point to. A sign of many diagnoses says little for each."""
    signs = [each for each in unexplained if lexicon[each.concept].role == SIGNS]
    mentioned = set()
    for number, passage in enumerate(reading.passages):
        for mention in passage.mentions:
            mentioned.add(mention.concept)
            concept = lexicon[mention.concept]
            is_a_grade = (
                not concept.is_finding and concept.role not in (ANATOMY, EXAMINATIONS) and concept.site
            )
            if is_a_grade and mention.status == Status.STATED and passage.section != HISTORY:
                spans = [passage.span(mention)]
                signs.append(Subject(concept.name, concept.name, mention.site, passage.weight, spans, number))
    support: dict[str, list[tuple[Subject, float]]] = defaultdict(list)
    for sign in signs:
        area = area_of(sign, lexicon)
        suggested = [
            name for name in sorted(lexicon.suggested_by(sign.concept)) if area in lexicon.areas(name)
        ]
        for name in suggested:
            if name not in mentioned and lexicon[name].role == DIAGNOSES:
                support[name].append((sign, sign.weight / len(suggested) ** 0.5))
    for name, votes in support.items():
        weight = _IMPLIED * sum(vote for _sign, vote in votes)
        spans = [span for sign, _vote in votes for span in sign.spans]
        yield Subject(name, name, lexicon.sites(name)[0], weight, spans, votes[0][0].passage)
