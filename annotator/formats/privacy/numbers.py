"""Where a known number or birth date stands in a text, in any usual spelling."""

import datetime
import re

from annotator.formats.dates import readings
from annotator.formats.privacy.spelling import Meaning, Span, listed, meaning_of, plain

_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|[º°]|\.)?"
_YEAR = r"(?:\d{4}|['’]?\d\d)"
_GAP = r"[-/,\s]{0,3}"
DATE = (
    r"(?:\d{1,4} ?[-/.] ?\d\d? ?[-/.] ?\d{1,4}|\d{1,4} \d\d? \d{2,4}|\d{8}"
    rf"|{_DAY}{_GAP}(?:(?:of|de|di)\s)?{_MONTH}{_GAP}(?:del?\s)?{_YEAR}"
    rf"|{_MONTH}{_GAP}(?:the\s)?{_DAY}[-/,\s]{{1,3}}{_YEAR}|\d{{4}}{_GAP}{_MONTH}{_GAP}\d\d?)(?!\d)"
)
# Looking ahead lets candidates overlap, as they do in "born 6 May 1955".
_DATES = re.compile(rf"(?<!\d)(?:(?=\d)|\b)(?=({DATE}))", re.IGNORECASE)
_MEASURED = re.compile(
    r"[.,]\d{1,2}(?!\d)|\s?(?:[%°×]|x\s?\d|-?(?:[mcµμ]m[23²³]?|[mk]?g|m[ls]|cc|[mc]?gy|m?sv|[mkg]?bq|[mµ]ci|hu|uh"
    r"|[iu][iu]|u/l|[np]g|kv|mas|units?|y/?o|years?|años|anni|ans|jahre|jährig\w*)(?![^\W\d]))",
    re.IGNORECASE,
)
_NUMBER_LABEL = re.compile(
    r"(?i)\b(?:id|pid|mrn|nhc|ipp|(?:patient|pat|pt)\W{0,2}(?:#|n[or°º]|number))[ \t.:#|]*$"
)
_PERSON = re.compile(r"(?i)(?:\b(?:patient\w{0,2}|paziente|paciente|pt)|XX)[ \t,:#(|]+$")
_TELLING_DIGITS = 5
_LONGEST_NUMBER = 64


def date_spans(text: str, born: datetime.date) -> list[Span]:
    if f"{born:%y}" not in text:
        return []
    spans = []
    for match in _DATES.finditer(text):
        written = match[1]
        if f"{born:%y}" not in written or _MEASURED.match(text, match.end(1)):
            continue
        dates = [*readings(written).values()]
        if written.isdigit():
            dates += readings(f"{written[:2]}/{written[2:4]}/{written[4:]}").values()
        in_any_century = not re.search(r"\d{4}", written)
        if born in dates or (in_any_century and any(f"{date:%y%m%d}" == f"{born:%y%m%d}" for date in dates)):
            spans.append(match.span(1))
    return spans


def number_spans(text: str, number: str) -> list[Span]:
    """A short number may as well be a size, a year or an image's, so it needs a label or its own prefix."""
    number = number.strip().removesuffix(".0")
    characters = "".join(re.findall(r"[^\W_]", number))
    prefixed = re.fullmatch(r"([A-Za-z]{0,8})0*(\d+)", characters)
    prefix, core = prefixed.groups() if prefixed else ("", characters)
    if not core.strip("0") or len(core) > _LONGEST_NUMBER or not _may_hold(text, core):
        return []
    if core.isalpha() and (meaning_of(core) is not Meaning.NOTHING or plain(core) in listed("no_names")):
        return []
    spaced = r"(?:\) ?|[ \xa0./_‑–-])?".join(core) if len(core) >= _TELLING_DIGITS else core
    start = rf"(?:{prefix}-|[A-Z]{{1,8}})?(?:0[0 -]{{0,12}})?" if prefix else r"[A-Z]{0,8}(?:0[0-]{0,12})?"
    pattern = rf"(?<![^\W_]){start if prefixed else ''}{spaced}(?!{'[0-9]' if prefixed else '[0-9A-Z]'})"
    spans = []
    for match in re.finditer(pattern, text, re.IGNORECASE):
        before = text[max(0, match.start() - 30) : match.start()]
        as_given = re.sub(r"[\W_]", "", match[0]).lower() == characters.lower()
        if _MEASURED.match(text, match.end()) or re.search(r"(?<!\d)\d{1,3}[.,]$", before):
            continue
        if len(core) >= _TELLING_DIGITS:
            is_number = match[0] == number or not _is_date_or_decimal(match[0])
        else:
            is_year = re.fullmatch(r"(19|20)\d\d", match[0])
            is_number = bool(
                (as_given and len(characters) >= _TELLING_DIGITS)
                or _NUMBER_LABEL.search(before)
                or (len(match[0]) >= 4 and not is_year and _PERSON.search(before))
            )
        if is_number:
            spans.append(match.span())
    return spans


def _may_hold(text: str, core: str) -> bool:
    """Spares nearly every report the making of a pattern."""
    digits = re.sub(r"\D", "", core)
    return digits in "".join(re.findall(r"\d+", text)) if digits else core.lower() in text.lower()


def _is_date_or_decimal(written: str) -> bool:
    is_decimal = re.fullmatch(r"\d+\.\d\d?", written)
    return bool(is_decimal or (re.search(r"[./]", written) and readings(written)))
