"""Numbers with their units in a sentence, and turning one unit into another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifier.questions.vocabulary import Vocabulary, Word

LENGTH, TIME = "length", "time"


class Unit(NamedTuple):
    dimension: str
    size: float = 1


_UNITS = {
    "mm": Unit(LENGTH),
    "cm": Unit(LENGTH, 10),
    "ml": Unit("volume"),
    "l": Unit("volume", 1000),
    "day": Unit(TIME),
    "week": Unit(TIME, 7),
    "month": Unit(TIME, 30.4375),
    "year": Unit(TIME, 365.25),
    "percent": Unit("share"),
    "degree": Unit("angle"),
    "hu": Unit("attenuation"),
}
MILLIMETRE = _UNITS["mm"]
_SYMBOLS = {name: _UNITS[name] for name in ("mm", "cm", "ml", "l", "hu")} | {
    "cc": _UNITS["ml"],
    "cm3": _UNITS["ml"],
    "mm3": Unit("volume", 0.001),
    "mm2": Unit("area"),
    "cm2": Unit("area", 100),
    "cm/s": Unit("speed"),
    "m/s": Unit("speed", 100),
    "%": _UNITS["percent"],
    "°": _UNITS["degree"],
}
_SYMBOL = re.compile(r"[ \xa0-]?(%|°|[^\W\d_]{1,20}(?:[23²³](?!\d)|/[^\W\d_]{1,5})?)")
_BETWEEN = re.compile(r"\s?[x×*–-]\s?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_OF_A_DATE = re.compile(r"\d[/:.]|[/:.]\d")
_LONGEST_NUMBER = 11


class Quantity(NamedTuple):
    start: int
    end: int
    values: tuple[float, ...]
    """Several for "12 x 8 mm" and for "3-6 months"."""
    unit: Unit | None
    """A word that is no known unit is a dimension of its own."""

    @property
    def has_known_unit(self) -> bool:
        return self.unit in (*_UNITS.values(), *_SYMBOLS.values())

    def values_in(self, unit: Unit) -> list[float]:
        """Nothing, if it is of another dimension."""
        if self.unit is None or self.unit.dimension != unit.dimension:
            return []
        return [round(value * self.unit.size / unit.size, 3) for value in self.values]


def known_unit(written: str, vocabulary: Vocabulary) -> Unit | None:
    symbol = _symbol(written)
    if symbol in _SYMBOLS:
        return _SYMBOLS[symbol]
    names = (name for word in vocabulary.words(written)[:1] for name in sorted(word.lists))
    named = (_UNITS.get(name.removeprefix("units.")) for name in names if name.startswith("units."))
    return None if "/" in symbol else next(named, None)


def _symbol(written: str) -> str:
    return written.lower().replace("²", "2").replace("³", "3")


def own_unit(written: str) -> Unit:
    """For one that is not known, and so is found only as it is written."""
    return Unit(_symbol(written))


def quantities(text: str, words: Sequence[Word], vocabulary: Vocabulary) -> Iterator[Quantity]:
    """`words` are those of `text`."""
    yield from (
        Quantity(word.start, word.end, (1.0,), _UNITS["year"]) for word in words if "yearly" in word.lists
    )
    numbers = [(word, value) for word in words if (value := _value(text, word, vocabulary)) is not None]
    run: list[tuple[Word, float]] = []
    for place, (word, value) in enumerate(numbers):
        run.append((word, value))
        gap = text[word.end : numbers[place + 1][0].start] if place + 1 < len(numbers) else ""
        if _BETWEEN.fullmatch(gap) or (gap.strip().isalpha() and "by" in vocabulary.lists_of(gap)):
            continue
        unit, end = None, word.end
        if written := _SYMBOL.match(text, word.end):
            symbol = written[1].removesuffix("x")
            known = known_unit(symbol, vocabulary)
            unit, end = known or own_unit(symbol), written.end() if known else end
        yield Quantity(run[0][0].start, end, tuple(value for _word, value in run), unit)
        run = []


def _value(text: str, word: Word, vocabulary: Vocabulary) -> float | None:
    if not text[word.start].isdecimal():
        return vocabulary.numbers.get(word.plain)
    before, after = text[max(0, word.start - 2) : word.start], text[word.end : word.end + 2]
    is_in_a_name = before[-1:].isalpha() and before[-1] not in "xX"
    if is_in_a_name or len(word.plain) > _LONGEST_NUMBER or any(map(_OF_A_DATE.fullmatch, (before, after))):
        return None
    value = float(word.plain.replace(",", "" if _THOUSANDS.fullmatch(word.plain) else "."))
    if before[-1:] == "." and not before[:-1].strip():
        return float(f"0.{word.plain}") if word.plain.isdecimal() else None
    is_negative = before[-1:] in ("-", "−") and before[:-1] in (" ", "(", "=")
    return -value if is_negative else value
