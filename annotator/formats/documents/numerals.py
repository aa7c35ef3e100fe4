"""The numbers of list items, in the styles that Word names."""

_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_LARGEST_SPELLED = 500


def numeral(number: int, style: str) -> str:
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if not style.endswith(("Letter", "Roman")) or not 0 < number <= _LARGEST_SPELLED:
        return str(number)
    spelled = _roman(number) if style.endswith("Roman") else _letters(number)
    return spelled.upper() if style.startswith("upper") else spelled


def _letters(number: int) -> str:
    rounds, place = divmod(number - 1, 26)
    return chr(ord("a") + place) * (rounds + 1)


def _roman(number: int) -> str:
    spelled = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        spelled += letters * times
    return spelled
