"""Dates in their usual spellings. Day and month are never told apart by guessing.

dateutil is not used because it guesses, and fills in what a value leaves out.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from annotator.formats import vocabulary
from annotator.formats.options import Question
from classifier.text.words import fold_accents
from classifier.translation import gettext as _

_MONTH_KEYS = (
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)


def _month_spellings() -> dict[str, int]:
    """Each name, and each start of three letters or more that fits one month alone, as "jui" does not."""
    months = defaultdict(set)
    for month, key in enumerate(_MONTH_KEYS, 1):
        for name in vocabulary.word_list("dates", f"months.{key}"):
            for length in range(3, len(name) + 1):
                months[name[:length]].add(month)
    return {spelling: fitting.pop() for spelling, fitting in months.items() if len(fitting) == 1}


_MONTHS = _month_spellings()
_EMPTY_MARKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "\\n"}
_NO_DATE = _EMPTY_MARKS | vocabulary.word_set("dates", "no_date")
_TIME = re.compile(
    r"(?:(?<=\d)t|[\s,:_]+)(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.? ?m\.?)?"
    r"\s*(?:[a-z]{1,4})?\s*(?:[+-]\d\d:?(?:\d\d)?)?$"
)
_OFFSET = re.compile(r"(?:\d{10,14}|\d:\d\d)(?:[.,]\d+)? ?(?:z|utc|gmt|([+-]\d\d):?(\d\d)?)$", re.I)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[t ]?(\d{2,6})(?:\.\d+)?|\.0)?(?:z|[+-]\d{4})?")
_NUMERIC = re.compile(r"(\d{1,4})\s*[-/. ]\s*(\d{1,2})\s*[-/. ]\s*(\d{1,4})\.?(?: \d\d?\.\d\d(?:\.\d\d)?.*)?")
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_ANY_ORDER = ("dmy", "mdy", "ymd")
_LONGEST = 60


def is_blank(value: str) -> bool:
    return value.strip().lower() in _NO_DATE


def time_of_day(value: str) -> str:
    """Six digits; zeros where the value has no time."""
    text = value.strip().lower()[:_LONGEST]
    if compact := _COMPACT.fullmatch(text):
        return (compact[4] or "").ljust(6, "0")
    if not (time := _TIME.search(text)):
        return "000000"
    hours, minutes, seconds, half_of_day = time.groups()
    hour = int(hours)
    if half_of_day:
        hour %= 12
    if half_of_day == "p":
        hour += 12
    return f"{hour:02}{minutes}{seconds or '00'}"


def _zone(value: str, offset: str) -> str:
    found = _OFFSET.search(value.strip()) or _OFFSET.fullmatch(f"0:00{offset.strip()}")
    if not found:
        return ""
    hours, minutes = found.groups()
    return f"{hours or '+00'}:{minutes or '00'}"


def moment(value: str, offset: str = "", *, date: datetime.date | None = None) -> str:
    """The value in ISO 8601, or "" if it has no date. `offset` serves where it has none of its own."""
    date = date or plain_date(value)
    if not date:
        return ""
    time = time_of_day(value)
    zone = _zone(value, offset)
    try:
        return datetime.datetime.fromisoformat(f"{date}T{time}{zone}").isoformat()
    except ValueError:
        return f"{date}T00:00:00"


def readings(value: str) -> dict[str, datetime.date]:
    """The date under each order that gives one. A spelling that needs no order has it under all."""
    text = _TIME.sub("", fold_accents(value.strip().lower()[:_LONGEST]))
    if compact := _COMPACT.fullmatch(text):
        return _under_all(_date(*compact.group(1, 2, 3)))
    if serial := _SERIAL.fullmatch(text):
        return _under_all(_SPREADSHEET_EPOCH + datetime.timedelta(int(serial[1])))
    if numeric := _NUMERIC.fullmatch(text) or re.fullmatch(r"(\d\d)(\d\d)(\d{4})", text):
        return _numeric_readings(*numeric.groups())
    months = [_MONTHS[word] for word in re.findall(r"[a-z]+", text) if word in _MONTHS]
    numbers = re.findall(r"\d+", text)
    if months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        # The last, because "mar." before it is a Tuesday.
        return _under_all(_date(year, str(months[-1]), day))
    return {}


def _numeric_readings(first: str, middle: str, last: str) -> dict[str, datetime.date]:
    if len(first) == 4:
        return _under_all(_date(year=first, month=middle, day=last))
    dates = {
        "dmy": _date(day=first, month=middle, year=last),
        "mdy": _date(month=first, day=middle, year=last),
        "ymd": _date(year=first, month=middle, day=last) if len(last) <= 2 else None,
    }
    return {order: date for order, date in dates.items() if date}


def _under_all(date: datetime.date | None) -> dict[str, datetime.date]:
    return dict.fromkeys(_ANY_ORDER, date) if date else {}


def _date(year: str, month: str, day: str) -> datetime.date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if 2000 + number <= datetime.date.today().year + 1 else 1900
    # Systems write 1899-12-30, 1900-01-01 or 9999-12-31 for "no date". De-identified archives shift years past 2200.
    if 1900 < number < 2300:
        try:
            return datetime.date(number, int(month), int(day))
        except (ValueError, OverflowError):
            return None
    return None


def plain_date(value: str) -> datetime.date | None:
    """The date of a value that has only one reading."""
    dates = set(readings(value).values())
    return dates.pop() if len(dates) == 1 else None


class DateColumn:
    """Reads one column's dates. The whole column is gone through once, if a value has several readings.

    The user's `answer` on the order may be about another file, so unless it is `binding` a column that
    settles its own order keeps that.
    """

    def __init__(
        self, name: str, answer: str, all_values: Callable[[], Iterable[str]], *, binding: bool
    ) -> None:
        self.name = name
        self.answer = answer
        self.order = answer if binding else ""
        self.all_values = all_values

    def read(self, value: str) -> datetime.date | None:
        if iso := _ISO.fullmatch(value):
            return _date(*iso.groups())
        dates = readings(value)
        if not self.order:
            if len(set(dates.values())) <= 1:
                return next(iter(dates.values()), None)
            self.order = self._find_order(value)
        return dates.get(self.order)

    def _find_order(self, example: str) -> str:
        possible = set(_ANY_ORDER)
        for value in self.all_values():
            if orders := readings(value).keys():
                possible &= orders
        if self.answer and (self.answer in possible or not possible):
            return self.answer
        # Nobody writes 24/03/01 for 2024 where the same column also reads with the year last.
        if len(possible) > 1:
            possible.discard("ymd")
        if len(possible) == 1:
            return possible.pop()
        if possible:
            cause = _(
                'In the dates of the column "{column}", such as "{example}", day and month cannot be told apart. '
                "Choose the date order (--date-order dmy or mdy)."
            )
        else:
            cause = _(
                'In the dates of the column "{column}", such as "{example}", some have the day first and some the '
                "month. Choose the date order (--date-order dmy or mdy)."
            )
        raise Question(cause.format(column=self.name, example=example.strip()), "date_order")
