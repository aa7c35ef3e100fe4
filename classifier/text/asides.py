"""The sentences of a section without its titles, headings, and remarks on technique, dose or comparison."""

import re

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Section
from classifier.text.folding import words
from classifier.text.lines import BREAKS, LINE_BREAK, Span, is_finished, is_subheading
from classifier.text.sentences import sentence_spans
from classifier.text.statements import opens_with_an_organ, vocabulary
from classifier.text.technique import (
    hands_over,
    is_bare_title,
    is_closing_note,
    is_lead_in,
    is_remark,
    is_silent,
    names_only_anatomy,
    opens_like_a_remark,
)

# A remark on the technique is looked for this far into the findings, even after one that was not understood.
_FRONT_SENTENCES = 3
# A shorter one is a label, and stays with its sentence.
_SHORTEST_LEAD_IN = 60
_SHORTEST_LEAD_IN_LINE = 40
_HEADING = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,2}")
_BLANK_ABOVE = re.compile(r"\n[ \r]*\n *$")
_LINE_BELOW = re.compile(r" *\r?\n *\S")
_MORE = re.compile(r"\S")
_BEFORE_SENTENCE = re.compile(r":\s+(?=[^\W\d_])")


def linkable_spans(text: str, section: Section, language: str) -> list[Span]:
    spans = list(sentence_spans(text, section.body, section.end, language))
    if section.kind == HISTORY:
        # A header's first sentence is its own. Without a header, any may be about the technique.
        own = 1 if section.start < section.body else 0
        return spans[:own] + [
            span
            for span in spans[own:]
            if not _is_aside(text, span, language, in_front=not own or text[span[0] - 1] in BREAKS)
            and not _is_title(text, span, language)
        ]
    if section.kind == FINDINGS:
        spans = _without_openings(text, spans, language)
    # Above a conclusion, a dose closes the findings only on a line of its own.
    if section.kind == CONCLUSION or (section.kind == FINDINGS and _ends_apart(text, section, spans)):
        while len(spans) > 1 and is_closing_note(text[slice(*spans[-1])], language):
            spans.pop()
    return spans


def _ends_apart(text: str, section: Section, spans: list[Span]) -> bool:
    return section.end == len(text) or (bool(spans) and text[spans[-1][0] - 1] in BREAKS)


def _is_aside(text: str, span: Span, language: str, *, in_front: bool) -> bool:
    return is_remark(text[span[0] : span[1]], language, in_front=in_front)


def _is_title(text: str, span: Span, language: str) -> bool:
    first, last = span
    if text[first - 1] not in BREAKS or not text[last - 1].isalnum():
        return False
    return is_bare_title(text[first:last], language) or _is_set_as_a_heading(text, first, last, language)


def _without_openings(text: str, spans: list[Span], language: str) -> list[Span]:
    """Findings without what opens them, or opens a further examination or region among them."""
    kept: list[Span] = []
    in_front = True
    for index, span in enumerate(spans):
        first, last = span
        has_stop = text[last - 1] == "." or is_finished(text[last - 3 : last])
        if in_front or (text[first] == "(" and text[last - 1] == ")"):
            is_suspect = True
        elif has_stop:
            is_placed_so = index < _FRONT_SENTENCES or text[first - 1] in BREAKS
            is_suspect = is_placed_so and opens_like_a_remark(text[first:last], language)
        else:
            # Findings may end on advice, "MRI with contrast", that has only the words of a title.
            is_suspect = index + 1 < len(spans) or ":" in text[first:last]
        if is_suspect and _is_aside(text, span, language, in_front=in_front):
            in_front = True
        elif in_front and not has_stop and _MORE.search(text, last) and _opens(text[first:last], language):
            continue
        elif has_stop or not _heads_what_follows(text, spans, index, language):
            kept.append((_after_lead_in(text, first, last, language), last) if in_front else span)
            in_front = False
    return kept


def _opens(line: str, language: str) -> bool:
    """Whether an unfinished line above the first finding is a title, or hands over to the findings."""
    return is_lead_in(line, language) if line.endswith(":") else is_bare_title(line, language)


def _after_lead_in(text: str, first: int, last: int, language: str) -> int:
    """Where the finding begins in "Axial images were obtained in three phases, showing: A cyst."."""
    colon = _BEFORE_SENTENCE.search(text, first, last)
    if not colon:
        return first
    lead_in = text[first : colon.start() + 1]
    ends_line = LINE_BREAK.search(colon[0]) is not None
    if len(lead_in) <= (_SHORTEST_LEAD_IN_LINE if ends_line else _SHORTEST_LEAD_IN):
        return colon.end() if ends_line and hands_over(lead_in, language) else first
    return (
        colon.end() if is_remark(lead_in, language, in_front=True) or is_lead_in(lead_in, language) else first
    )


def _heads_what_follows(text: str, spans: list[Span], index: int, language: str) -> bool:
    """A list's entry, as in "Metastases in: / Liver / Spleen", is no heading."""
    first, last = spans[index]
    if index + 1 == len(spans):
        return False
    margin = LINE_BREAK.split(text[max(0, first - 10) : first])[-1].strip()
    if margin not in ("", "**"):
        return False
    next_first, next_last = spans[index + 1]
    list_follows = bool(text[last:next_first].strip())
    if _is_set_as_a_heading(text, first, last, language):
        return True
    if not list_follows and not is_finished(text[next_last - 3 : next_last]):
        return False
    return is_subheading(text[first:last], language) or names_only_anatomy(text[first:last], language)


def _is_set_as_a_heading(text: str, first: int, last: int, language: str) -> bool:
    """Whether a few words open a paragraph on a line of their own, and say nothing: "Biometry", "Deep system"."""
    line = text[first:last]
    if (
        not _HEADING.fullmatch(line)
        or not line[0].isupper()
        or not _BLANK_ABOVE.search(text, max(0, first - 8), first)
    ):
        return False
    parts = words(line)
    is_telegraphic = len(parts) > 1 and opens_with_an_organ(line, language) and not line.isupper()
    if is_telegraphic or not vocabulary(language).sides.isdisjoint(parts):
        return False
    return _LINE_BELOW.match(text, last) is not None and is_silent(line, language)
