"""The completeness check: does a report's conclusion carry its findings, and do the two agree?"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from classifier.checks import messages
from classifier.checks.kinds import (
    CRITICAL,
    KINDS,
    LEVEL,
    MINOR,
    NEGATION,
    SIDE,
    SIZE,
    UNSUPPORTED,
    URGENCY,
)
from classifier.checks.statements import Mention, Statement, read_statement
from classifier.document import FINDINGS, Document, Link
from classifier.links.vocabulary import cue_list, default_lines, sided_parts, sides_of, tokens
from classifier.text import cues

_USUAL_CONCLUSIONS = 5
_OPPOSITE = {cues.LEFT: cues.RIGHT, cues.RIGHT: cues.LEFT}


class Note(NamedTuple):
    kind: str
    finding: int | None
    conclusion: int | None
    message: str
    """In English. `messages.translated` words it for a reader."""

    def as_json(self) -> dict[str, str | int | None]:
        return {**self._asdict(), "title": KINDS[self.kind]}


def default_critical_terms(language: str) -> tuple[str, ...]:
    """One finding a line, its synonyms parted by commas."""
    return default_lines(language, "critical")


def check_completeness(
    document: Document, links: Iterable[Link], critical_terms: Sequence[str] | None = None
) -> list[Note]:
    """What a second reader might query in a report, most urgent first.

    A report with no conclusion gets one note if it has critical findings; one with no findings gets none.
    """
    critical = default_critical_terms(document.language) if critical_terms is None else tuple(critical_terms)
    report = _Report(document, links, critical)
    if not report.observations:
        return []
    if not report.conclusions:
        return list(report.unconcluded())
    conflicts = [note for conclusion in report.conclusions for note in report.conflicts(conclusion)]
    # A sentence that is in a conflict has been pointed out already.
    in_conflict = {index for note in conflicts for index in (note.finding, note.conclusion)}
    gaps = [note for note in report.uncovered() if note.finding not in in_conflict]
    gaps += [note for note in report.unsupported() if note.conclusion not in in_conflict]
    return sorted(conflicts + gaps, key=lambda note: URGENCY[note.kind])


class _Report:
    def __init__(self, document: Document, links: Iterable[Link], critical: tuple[str, ...]) -> None:
        self.said = [
            read_statement(document.sentence(index), document.language, critical)
            for index in range(len(document.sentences))
        ]
        self.findings = document.findings
        self.conclusions = document.conclusions
        # The history may support a conclusion, but it holds nothing that the conclusion must repeat.
        self.observations = [i for i in self.findings if document.sentences[i].section == FINDINGS]
        self.support: dict[int, list[int]] = {conclusion: [] for conclusion in self.conclusions}
        for finding, conclusion in sorted(set(links)):
            self.support[conclusion].append(finding)
        for conclusion, linked in self.support.items():
            # A slip of side or level may be the very reason that a model drew no link.
            if not linked:
                linked.extend(i for i in self.observations if _alike(self.said[i], self.said[conclusion]))

    def uncovered(self) -> Iterator[Note]:
        linked: set[int] = set()
        covered: set[int] = set()
        for conclusion, findings in self.support.items():
            linked.update(findings)
            covered.update(i for i in findings if _can_cover(self.said[conclusion], self.said[i]))
        for index in self.observations:
            said = self.said[index]
            if index in covered or not said.affirmed:
                continue
            left_out = self._left_out(index, covered)
            if not left_out:
                continue
            worst = min(left_out, key=lambda mention: URGENCY[mention.weight])
            partly_covered = len(left_out) < len(said.affirmed)
            dismissed = index in linked and worst.weight == MINOR
            if worst.weight == CRITICAL:
                # Every critical term is named, or one could pass unseen behind another that has been reviewed.
                named = [mention for mention in left_out if mention.weight == CRITICAL]
            elif partly_covered or dismissed:
                continue
            else:
                named = [worst]
            terms = {mention.name: f"“{said.wording(mention)}”" for mention in named}
            yield Note(worst.weight, index, None, messages.uncovered(terms.values()))

    def _left_out(self, index: int, covered: set[int]) -> list[Mention]:
        """What a finding affirms and no conclusion names."""
        said = self.said[index]
        # A sentence may go on about its neighbour's lesion, which is concluded under another name.
        neighbours = covered & {index - 1, index + 1}
        carried: set[str] = set()
        for other in (*self.conclusions, *neighbours):
            if _same_place(said, self.said[other]):
                carried |= self.said[other].names
        return [mention for mention in said.affirmed if mention.name not in carried]

    def unconcluded(self) -> Iterator[Note]:
        findings, terms = [], {}
        for index in self.observations:
            said = self.said[index]
            for mention in said.affirmed:
                if mention.weight == CRITICAL:
                    findings.append(index)
                    terms[mention.name] = f"“{said.wording(mention)}”"
        if findings:
            message = messages.UNCONCLUDED.format(terms=", ".join(terms.values()))
            yield Note(CRITICAL, findings[0], None, message)

    def unsupported(self) -> Iterator[Note]:
        # Some templates put the description itself under the conclusion's header.
        if len(self.conclusions) > max(_USUAL_CONCLUSIONS, len(self.observations)):
            return
        described = frozenset().union(*(self.said[i].content for i in self.findings))
        for index, linked in self.support.items():
            said = self.said[index]
            routine = any(
                cue_list(said.language, key).occur_in(said.text) for key in ("reassuring", "routine")
            )
            if linked or said.reassuring or routine:
                continue
            mostly_described = 2 * len(said.content & described) > len(said.content)
            if not mostly_described:
                yield Note(UNSUPPORTED, None, index, messages.UNSUPPORTED)

    def conflicts(self, conclusion: int) -> Iterator[Note]:
        for check in (self._side, self._negation, self._level, self._size):
            if note := check(conclusion):
                yield note

    def _evidence(self, conclusion: int) -> list[int]:
        """The linked findings that bear it out: "The left lung is clear" does not vouch for a left pneumonia."""
        abnormal = bool(self.said[conclusion].affirmed)
        return [i for i in self.support[conclusion] if not (abnormal and self.said[i].reassuring)]

    def _side(self, conclusion: int) -> Note | None:
        said = self.said[conclusion]
        if not said.sides:
            return None
        for findings in (self._evidence(conclusion), self._nearest_in_wording(said)):
            if clash := self._other_side([i for i in findings if self.said[i].sides], said):
                finding, side = clash
                message = messages.RIGHT_THEN_LEFT if side == cues.LEFT else messages.LEFT_THEN_RIGHT
                return Note(SIDE, finding, conclusion, message)
        return None

    def _other_side(self, findings: list[int], said: Statement) -> tuple[int, str] | None:
        """A finding that has the other side, and the side that the conclusion has."""
        if findings and not any(said.sides & self.said[i].sides for i in findings):
            return self._closest(findings, said), min(said.sides)
        # Where both sides are named, compare them part by part: "left kidney" against "right kidney".
        concluded = sided_parts(said.text, said.language)
        found = {i: sided_parts(self.said[i].text, said.language) for i in findings}
        for side, part in sorted(concluded.difference(*found.values())):
            others = [i for i in findings if (_OPPOSITE[side], part) in found[i] - concluded]
            if others:
                return self._closest(others, said), side
        return None

    def _level(self, conclusion: int) -> Note | None:
        concluded = cues.levels(self.said[conclusion].text)
        if not concluded:
            return None
        levels = {i: cues.levels(self.said[i].text) for i in self._evidence(conclusion)}
        named = {i: levels[i] for i in levels if levels[i]}
        found = frozenset().union(*named.values())
        if concluded <= found or found <= concluded:
            return None
        finding = self._closest(named, self.said[conclusion])
        return Note(LEVEL, finding, conclusion, _differing(_spine(named[finding]), _spine(concluded)))

    def _size(self, conclusion: int) -> Note | None:
        concluded = cues.sizes(self.said[conclusion].text)
        if not concluded:
            return None
        measured = {i: cues.sizes(self.said[i].text) for i in self.findings}
        anywhere = [size for sizes in measured.values() for size in sizes]
        new = [size for size in concluded if not any(_rounds_to(other, size) for other in anywhere)]

        def is_concluded(size: float) -> bool:
            return any(_rounds_to(size, other) for other in concluded)

        dropped = [i for i in self.support[conclusion] if not all(map(is_concluded, measured[i]))]
        if not new or not dropped:
            return None
        finding = self._closest(dropped, self.said[conclusion])
        return Note(SIZE, finding, conclusion, _differing(_lengths(measured[finding]), _lengths(concluded)))

    def _negation(self, conclusion: int) -> Note | None:
        """Linked or not: a model seldom links a statement to its own denial."""
        said = self.said[conclusion]
        concluded = {name for i in self.conclusions for name in self.said[i].names}
        observed = {name for i in self.observations for name in self.said[i].names}
        for index in self.observations:
            finding = self.said[index]
            if term := _contradiction(finding, said, unless=concluded):
                message = messages.STATED_THEN_DENIED.format(term=said.wording(term))
                return Note(NEGATION, index, conclusion, message)
            if term := _contradiction(said, finding, unless=observed):
                message = messages.DENIED_THEN_STATED.format(term=finding.wording(term))
                return Note(NEGATION, index, conclusion, message)
        return None

    def _nearest_in_wording(self, said: Statement) -> list[int]:
        """The findings that repeat most of a conclusion, sides apart. A model may have left them unlinked."""
        wording = said.content - {
            token.root for token in tokens(said.text, said.language) if sides_of(token.word, said.language)
        }
        shared = {
            i: len(wording & self.said[i].content)
            for i in self.observations
            if self.said[i].reassuring == said.reassuring
        }
        most = max(shared.values(), default=0)
        if most < max(2, len(wording) / 2):
            return []
        return [i for i in shared if shared[i] == most]

    def _closest(self, findings: Iterable[int], conclusion: Statement) -> int:
        return max(findings, key=lambda i: len(self.said[i].content & conclusion.content))


def _can_cover(conclusion: Statement, finding: Statement) -> bool:
    """A link may be a model's mistake, so a critical finding also needs a conclusion that is about it."""
    if conclusion.reassuring:
        return False
    if not finding.critical or conclusion.critical:
        return True
    return bool(finding.names & conclusion.names) or len(finding.content & conclusion.content) >= 3


def _same_place(one: Statement, other: Statement) -> bool:
    return _compatible(one.sides, other.sides) and _compatible(one.organs, other.organs)


def _alike(one: Statement, other: Statement) -> bool:
    return bool(one.names & other.names) and _compatible(one.organs, other.organs)


def _compatible(one: frozenset[str], other: frozenset[str]) -> bool:
    return not one or not other or bool(one & other)


def _contradiction(stating: Statement, denying: Statement, unless: set[str]) -> Mention | None:
    """A term that is denied with no more qualifiers than it is stated with.

    "No acute fracture" does not contradict "old fracture", but "no fracture" does.
    """
    for mention in denying.denied:
        if (
            mention.name in stating.names
            and mention.name not in unless
            and _same_place(stating, denying)
            and denying.qualified(mention) <= stating.content
        ):
            return mention
    return None


def _rounds_to(measured: float, concluded: float) -> bool:
    """A conclusion may round to the millimetre, or to the centimetre where that changes little."""
    slack = min(5.0, 0.15 * concluded) if concluded % 10 == 0 else 0.5
    return abs(measured - concluded) <= slack


def _differing(found: str, concluded: str) -> str:
    return messages.DIFFERING.format(found=found, concluded=concluded)


def _lengths(sizes: list[float]) -> str:
    return ", ".join(f"{size:g}" for size in sizes) + " mm"


def _spine(levels: frozenset[str]) -> str:
    return ", ".join(sorted(levels, key=lambda level: ("CTLS".index(level[0]), int(level[1:]))))
