"""Where a known number or birth date stands in a text, in any usual spelling."""

import datetime
import re

from annotator.formats import vocabulary
from annotator.formats.dates import readings
from annotator.formats.privacy.spelling import Meaning, Span, listed, listed_pattern, meaning_of, plain

_ORDINAL_ENDING = vocabulary.any_word("dates", "ordinal_endings")
_BEFORE_DAY = rf"(?:{vocabulary.any_word('dates', 'before_day')}\s)?"
_BEFORE_MONTH = rf"(?:{vocabulary.any_word('dates', 'before_month')}\s)?"
_BEFORE_YEAR = rf"(?:{vocabulary.any_word('dates', 'before_year')}\s)?"
_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = rf"\d\d?(?:{_ORDINAL_ENDING}|[º°]|\.)?"
_YEAR = r"(?:\d{4}|['’]?\d\d)"
_GAP = r"[-/,\s]{0,3}"
_IN_DIGITS = r"\d{1,4} ?[-/.] ?\d\d? ?[-/.] ?\d{1,4}|\d{1,4} \d\d? \d{2,4}|\d{8}"
_DAY_FIRST = f"{_DAY}{_GAP}{_BEFORE_MONTH}{_MONTH}{_GAP}{_BEFORE_YEAR}{_YEAR}"
_MONTH_FIRST = rf"{_MONTH}{_GAP}{_BEFORE_DAY}{_DAY}[-/,\s]{{1,3}}{_YEAR}"
_YEAR_FIRST = rf"\d{{4}}{_GAP}{_MONTH}{_GAP}\d\d?"
DATE = rf"(?:{_IN_DIGITS}|{_DAY_FIRST}|{_MONTH_FIRST}|{_YEAR_FIRST})(?!\d)"
# Looking ahead lets candidates overlap, as they do in "born 6 May 1955".
_DATES = re.compile(rf"(?<!\d)(?:(?=\d)|\b)(?=({DATE}))", re.IGNORECASE)
_UNIT_SYMBOL = r"[mcµμ]m[23²³]?|[mk]?g|m[ls]|cc|[mc]?gy|m?sv|[mkg]?bq|[mµ]ci|hu|uh|[iu][iu]|u/l|[np]g|kv|mas"
_MEASURED = re.compile(
    rf"[.,]\d{{1,2}}(?!\d)|\s?(?:[%°×]|x\s?\d|-?(?:{_UNIT_SYMBOL}|{listed_pattern('unit')})(?![^\W\d]))",
    re.IGNORECASE,
)
_BEFORE_DECIMALS = re.compile(r"(?<!\d)\d{1,3}[.,]$")
_NUMBER_LABEL = re.compile(rf"(?i)\b{listed_pattern('known_number_label')}[ \t.:#|]*$")
_PERSON = re.compile(rf"(?i)(?:\b{listed_pattern('patient')}|XX)[ \t,:#(|]+$")
_BETWEEN_DIGITS = r"(?:\) ?|[ \xa0./_‑–-])?"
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
    characters = _letters_and_digits(number)
    prefixed = re.fullmatch(r"([A-Za-z]{0,8})0*(\d+)", characters)
    prefix, core = prefixed.groups() if prefixed else (None, characters)
    if not core.strip("0") or len(core) > _LONGEST_NUMBER or not _may_hold(text, core):
        return []
    if core.isalpha() and (meaning_of(core) is not Meaning.NOTHING or plain(core) in listed("no_names")):
        return []
    spans = []
    for match in re.finditer(_pattern(prefix, core), text, re.IGNORECASE):
        before = text[max(0, match.start() - 30) : match.start()]
        if _MEASURED.match(text, match.end()) or _BEFORE_DECIMALS.search(before):
            continue
        if len(core) >= _TELLING_DIGITS:
            is_number = match[0] == number or not _is_date_or_decimal(match[0])
        else:
            is_number = _is_short_number(match[0], before, characters)
        if is_number:
            spans.append(match.span())
    return spans


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _pattern(prefix: str | None, core: str) -> str:
    """`prefix` is None for a number with letters among its digits, which gains and loses nothing at its start."""
    spaced = _BETWEEN_DIGITS.join(core) if len(core) >= _TELLING_DIGITS else core
    if prefix is None:
        return rf"(?<![^\W_]){spaced}(?![0-9A-Z])"
    start = rf"(?:{prefix}-|[A-Z]{{1,8}})?(?:0[0 -]{{0,12}})?" if prefix else r"[A-Z]{0,8}(?:0[0-]{0,12})?"
    return rf"(?<![^\W_]){start}{spaced}(?![0-9])"


def _is_short_number(written: str, before: str, characters: str) -> bool:
    is_as_given = _letters_and_digits(written).lower() == characters.lower()
    if (is_as_given and len(characters) >= _TELLING_DIGITS) or _NUMBER_LABEL.search(before):
        return True
    is_year = re.fullmatch(r"(19|20)\d\d", written)
    return len(written) >= 4 and not is_year and bool(_PERSON.search(before))


def _may_hold(text: str, core: str) -> bool:
    """Spares nearly every report the making of a pattern."""
    digits = re.sub(r"\D", "", core)
    return digits in "".join(re.findall(r"\d+", text)) if digits else core.lower() in text.lower()


def _is_date_or_decimal(written: str) -> bool:
    is_decimal = re.fullmatch(r"\d+\.\d\d?", written)
    return bool(is_decimal or (re.search(r"[./]", written) and readings(written)))
