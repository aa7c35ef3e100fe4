"""A report's sections: those that its headers open, and those that it leaves without one."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Section
from classifier.text import headers
from classifier.text.assessment import mentions
from classifier.text.folding import fold_accents, words
from classifier.text.front import with_findings_begun
from classifier.text.headers import (
    ADDENDUM,
    COMPARISON,
    OTHER,
    RECOMMENDATION,
    SIGNATURE,
    TECHNIQUE,
    is_title,
)
from classifier.text.lines import (
    BREAKS,
    LINE_BREAK,
    has_blank_line,
    is_exam_name,
    is_finished,
    item_number,
    line_spans,
    list_marker,
)
from classifier.text.marks import Mark
from classifier.text.phrases import in_any_language, phrases
from classifier.text.sentences import sentence_spans
from classifier.text.signing import with_signing
from classifier.text.statements import opens_with_an_organ
from classifier.text.titles import end_of_greeting, end_of_title, opens_with

_UNHEADED = "unheaded"
_ASIDES = (TECHNIQUE, COMPARISON, OTHER, SIGNATURE)
_OPENING = (HISTORY, TECHNIQUE, COMPARISON, FINDINGS)
_MOST_LABELS = 200
_BEFORE_ITEM = re.compile(r"[.;] +(?=\d)")


def _settle_kinds(marks: list[Mark]) -> list[Mark]:
    """Give the headers that depend on their place a kind, and keep an addendum's own headers inside it."""
    last = {mark.kind: index for index, mark in enumerate(marks)}
    ahead = set(last)
    seen: set[str | None] = set()
    settled: list[Mark] = []
    for index, mark in enumerate(marks):
        kind = mark.kind
        if last[kind] == index:
            ahead.remove(kind)
        after_addendum = bool(settled) and settled[-1].kind == ADDENDUM
        in_addendum = after_addendum and (CONCLUSION in seen or headers.ORIGINAL in ahead)
        if in_addendum and kind not in (ADDENDUM, SIGNATURE, headers.ORIGINAL):
            continue
        among_findings = FINDINGS in seen and CONCLUSION not in seen and CONCLUSION in ahead
        if kind == SIGNATURE and not mark.name and among_findings:
            continue  # "The study was read by Dr. Reader." among the findings signs nothing
        if kind == headers.ORIGINAL:
            kind = _UNHEADED if FINDINGS not in seen and CONCLUSION not in seen else OTHER
        elif kind == headers.FINDINGS_AND_CONCLUSION:
            kind = FINDINGS if CONCLUSION in last or headers.DIAGNOSIS in ahead else CONCLUSION
        elif kind == CONCLUSION and FINDINGS not in last and _yields_to(mark, marks[last[CONCLUSION]]):
            kind = CONCLUSION if CONCLUSION in seen else FINDINGS
        elif kind == headers.DIAGNOSIS:
            before_body = FINDINGS not in seen and CONCLUSION in last and CONCLUSION not in seen
            kind = HISTORY if before_body else CONCLUSION
        elif kind == headers.READING:
            if FINDINGS not in seen or CONCLUSION in ahead:
                kind = FINDINGS
            else:
                kind = OTHER if CONCLUSION in seen else CONCLUSION
        seen.add(kind)
        settled.append(mark._replace(kind=kind) if kind != mark.kind else mark)
    return settled


def _yields_to(mark: Mark, final: Mark) -> bool:
    """Whether a header such as "Evaluation" heads the findings, since a surer one heads the conclusion."""
    weak = in_any_language("headers.weak")
    return not weak.isdisjoint(mark.name.split()) and weak.isdisjoint(final.name.split())


def _unheaded(text: str, section: Section, has_findings: bool, language: str) -> Iterator[Section]:
    """Text under no header: a letterhead and a title, and then the findings or a line of history."""
    start, body, end, _ = section
    lines = line_spans(text, body, end)
    if greeted := end_of_greeting(text, lines, language):
        yield Section(start, body, greeted, OTHER)
        start = body = greeted
        lines = line_spans(text, body, end)
    title = end_of_title(text, lines, language)
    if title and (has_findings or title < lines[-1][1]):
        yield Section(start, body, title, TECHNIQUE)
        start = body = title
    kind = FINDINGS
    if has_findings:
        prose = text[body:end].rstrip()
        about_patient = not phrases(language, "sentences.history_words").isdisjoint(words(prose))
        kind = HISTORY if about_patient and is_finished(prose) and ":" not in prose else OTHER
    yield Section(start, body, end, kind if lines else OTHER)


def _end_of_entry(
    text: str, section: Section, by_line: bool, among_findings: bool, is_one_line: bool, language: str
) -> int | None:
    """Where the text resumes after a section that usually takes one paragraph, or `by_line` one line."""
    lines = line_spans(text, section.body, section.end)
    gaps = [(above[1], below[0]) for above, below in pairwise(lines)]
    for gap in gaps:
        if has_blank_line(text, *gap):
            return gap[1]
    if not by_line or not lines:
        return None
    for (_, above_end), (first, last) in pairwise(lines[:-1]):
        if is_finished(text[above_end - 3 : above_end]) and is_exam_name(text[first:last], language):
            return first
    sentences = list(sentence_spans(text, section.body, section.end, language))
    for above, below in pairwise(sentences):
        if LINE_BREAK.search(text, above[1], below[0]) and text[above[1] : below[0]].isspace():
            return below[0]
    if len(sentences) < 2:
        return None
    margin = LINE_BREAK.split(text[max(0, section.start - 20) : section.start])[-1]
    begins_mid_line = bool(margin.strip())
    if section.kind == COMPARISON:
        takes_one_sentence = begins_mid_line or is_one_line
    else:
        takes_one_sentence = begins_mid_line and among_findings and section.kind != HISTORY
    return sentences[1][0] if takes_one_sentence else None


def _resumed_list(text: str, conclusion: Section, aside: Section, language: str) -> int | None:
    """Where a conclusion's numbered list goes on after one item's recommendation."""

    def numbered(section: Section) -> list[tuple[int, int]]:
        end = section.end
        spans = line_spans(text, section.body, end)
        spans += [(gap.end(), end) for gap in _BEFORE_ITEM.finditer(text, section.body, end)]
        found = ((first, item_number(list_marker(text, first, last, language))) for first, last in spans)
        return sorted((first, number) for first, number in found if number)

    after = numbered(aside)
    before = numbered(conclusion) if after else []
    if not before:
        return None
    _, last_number = before[-1]
    resumes, number = after[0]
    return resumes if number == last_number + 1 else None


def _next_exam(
    text: str, section: Section, following: str | None, labels: list[Mark], language: str
) -> Section | None:
    """The start of a combined report's second examination, where it has no header that we know."""
    if following == CONCLUSION:
        for label in labels:
            inside = section.body < label.start < section.end and text[section.body : label.start].strip()
            if inside and is_title(label.name, language):
                return Section(label.start, label.start, section.end, FINDINGS)
    elif following in _OPENING:
        lines = line_spans(text, section.body, section.end)
        if len(lines) > 1:
            line = text[slice(*lines[-1])]
            if line[0].isupper() and not is_finished(line) and is_title(line, language):
                return Section(lines[-1][0], lines[-1][0], section.end, TECHNIQUE)
    return None


def _assessments(text: str, section: Section, inline: bool, language: str) -> Iterator[Section]:
    """The section with its BI-RADS lines taken out as conclusions."""
    start, body, end, kind = section
    places = {mention.start for mention in mentions(text, body, end)}
    spans = list(sentence_spans(text, body, end, language)) if places else []
    opened = None
    for index, (first, last) in enumerate(spans):
        above = spans[index - 1][1] if index else section.start
        new_line = LINE_BREAK.search(text, above, first) is not None
        if opened is not None and new_line:
            yield Section(opened, opened, above, CONCLUSION)
            start = body = above
            opened = None
        if opened is None and (new_line or inline) and _is_assessment(text, first, last, places, language):
            opened = above if index else body
            yield Section(start, body, opened, kind)
    yield Section(start, body, end, kind) if opened is None else Section(opened, opened, end, CONCLUSION)


def _is_assessment(text: str, first: int, last: int, places: set[int], language: str) -> bool:
    """Whether a sentence opens with its category: "BI-RADS 2", "Left breast: ACR BI-RADS 4"."""
    place = next((place for place in range(first, min(last, first + 40)) if place in places), None)
    if place is None:
        return False
    allowed = headers.title_words(language) | phrases(language, "birads.fillers") | {"acr"}
    return all(word in allowed for word in words(text[first:place]))


def _with_findings_after(
    text: str, section: Section, current: str | None, following: str | None, is_one_line: bool, language: str
) -> list[Section]:
    """A short section, and the findings that follow it under no header of their own."""
    closes_front = following not in (*_OPENING, OTHER)  # nothing else of the front matter follows
    if current == CONCLUSION or (section.kind == SIGNATURE and current):
        return [section]
    if section.kind == HISTORY and not closes_front and not current:
        return [section]
    by_line = closes_front and section.kind != SIGNATURE
    cut = _end_of_entry(text, section, by_line, current == FINDINGS, is_one_line, language)
    if cut is None:
        return [section]
    return [
        section._replace(end=cut),
        *_unheaded(text, Section(cut, cut, section.end, FINDINGS), False, language),
    ]


def _with_stray_ending(
    text: str,
    section: Section,
    above: Section | None,
    following: str | None,
    labels: list[Mark],
    language: str,
) -> list[Section]:
    """A section, and its last lines where they belong to the conclusion above or the examination below."""
    interrupts = section.kind == RECOMMENDATION and above is not None and above.kind == CONCLUSION
    if above and interrupts and (cut := _resumed_list(text, above, section, language)):
        return [section._replace(end=cut), Section(cut, cut, section.end, CONCLUSION)]
    if section.kind == FINDINGS and following not in _OPENING:
        return [section]
    after = _next_exam(text, section, following, labels, language)
    if after is None:
        return [section]
    rest = _unheaded(text, after, False, language) if after.kind == FINDINGS else [after]
    return [section._replace(end=after.start), *rest]


def _with_summing_up(text: str, section: Section, language: str) -> list[Section]:
    """Findings, with the paragraph that goes on from "In summary, ..." as a conclusion."""
    if section.kind != FINDINGS:
        return [section]
    if not _summing_up(language).search(fold_accents(text[section.body : section.end]).lower()):
        return [section]
    spans = list(sentence_spans(text, section.body, section.end, language))
    for index, (first, last) in enumerate(spans):
        near_end = index >= max(2, len(spans) - 2)
        sums_up = opens_with(text, first, last, "sentences.summing_up", language)
        if index and (sums_up or (near_end and _closes(text, first, last, language))):
            gaps = ((above[1], below[0]) for above, below in pairwise(spans[index:]))
            end = next((gap[0] for gap in gaps if has_blank_line(text, *gap)), section.end)
            return [
                section._replace(end=first),
                Section(first, first, end, CONCLUSION),
                Section(end, end, section.end, FINDINGS),
            ]
    return [section]


def _closes(text: str, first: int, last: int, language: str) -> bool:
    """Whether a sentence opens as "Overall, a normal study" does, and not as "Overall heart size"."""
    opening = " ".join(words(text[first : min(last, first + 60)]))
    for phrase in phrases(language, "sentences.closing"):
        if opening.startswith(f"{phrase} "):
            return not opens_with_an_organ(opening.removeprefix(phrase), language)
    return False


@cache
def _summing_up(language: str) -> re.Pattern[str]:
    openings = phrases(language, "sentences.summing_up") | phrases(language, "sentences.closing")
    return re.compile("|".join(phrase.replace(" ", r"\W+") for phrase in openings))


def _with_closing_remark(text: str, marks: list[Mark], language: str) -> list[Section] | None:
    """The sections with "Comment:" or "Result:" as the conclusion, if longer findings stand above it."""
    names = phrases(language, "headers.remarks")
    remarks = [mark for mark in marks if mark.kind in (headers.READING, FINDINGS) and mark.name in names]
    if len(remarks) != 1:
        return None
    concluding = [mark._replace(kind=CONCLUSION) if mark is remarks[0] else mark for mark in marks]
    sections = _sections(text, concluding, language)
    return sections if _length(sections, FINDINGS) > _length(sections, CONCLUSION) else None


def _length(sections: list[Section], kind: str) -> int:
    return sum(section.end - section.body for section in sections if section.kind == kind)


def find_sections(text: str, marks: list[Mark], language: str) -> tuple[Section, ...]:
    """Sections in order. They do not overlap, and only white space lies outside them."""
    sections = _sections(text, marks, language)
    if all(section.kind != CONCLUSION for section in sections):
        if remarked := _with_closing_remark(text, marks, language):
            sections = remarked
        else:
            sections = [part for section in sections for part in _with_summing_up(text, section, language)]
    return tuple(section for section in sections if text[section.start : section.end].strip())


def _sections(text: str, marks: list[Mark], language: str) -> list[Section]:
    labels = [mark for mark in marks if mark.kind is None][:_MOST_LABELS]
    opening = _settle_kinds([mark for mark in marks if mark.kind])
    if not opening or text[: opening[0].start].strip():
        opening.insert(0, Mark(0, 0, _UNHEADED))
    ends = [mark.start for mark in opening[1:]] + [len(text)]
    headed = [
        Section(mark.start, mark.body, end, mark.kind or OTHER)
        for mark, end in zip(opening, ends, strict=True)
    ]
    last = {section.kind: index for index, section in enumerate(headed)}
    is_one_line = not any(map(text.strip().__contains__, BREAKS))

    sections: list[Section] = []
    current = None  # the last of the report's main parts to have begun
    for index, section in enumerate(headed):
        kind = section.kind
        following = headed[index + 1].kind if index + 1 < len(headed) else None
        findings_ahead = last.get(FINDINGS, -1) > index
        parts = [section]
        if kind == _UNHEADED:
            finished = is_finished(text[section.body : section.end].rstrip())
            letterhead = following in (*_OPENING, OTHER) and not finished
            parts = list(_unheaded(text, section, findings_ahead or letterhead, language))
        elif kind in (*_ASIDES, HISTORY):
            if following != FINDINGS and (current == FINDINGS or not findings_ahead):
                parts = _with_findings_after(text, section, current, following, is_one_line, language)
        elif kind in (FINDINGS, CONCLUSION, RECOMMENDATION):
            above = sections[-1] if sections else None
            parts = _with_stray_ending(text, section, above, following, labels, language)
        # A conclusion that opens the report leaves the findings still to come.
        precedes_findings = index == 0 and kind != FINDINGS and following in _OPENING
        for part in parts:
            if part.kind in (FINDINGS, CONCLUSION) and not precedes_findings:
                current = part.kind
            if part.kind in (FINDINGS, RECOMMENDATION):
                inline = part.kind == RECOMMENDATION or CONCLUSION not in last
                sections.extend(_assessments(text, part, inline, language))
            else:
                sections.append(part)
    return with_signing(text, with_findings_begun(text, sections, language), language)
