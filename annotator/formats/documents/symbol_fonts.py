"""What fonts such as Symbol and Wingdings show in the places of ordinary letters."""

import re

from classifier.caches import remember

UNKNOWN = "\ufffd"
_COPIES = range(0xF020, 0xF100)


def _table(stretches: dict[int, str]) -> dict[int, str]:
    """Each stretch is given under the code of its first sign."""
    return {first + place: sign for first, signs in stretches.items() for place, sign in enumerate(signs)}


# Signs that a keyboard has a twin of (µ, -, *, ~) are given as the twin, so that a search finds them.
_SYMBOL = _table(
    {
        0x21: "!∀#∃%&∋()*+,-./0123456789:;<=>?",
        0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~",
        0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
        0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
        0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
        0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
    }
)
# Every hollow square is ☐: the others count as bullets, and an unticked item would read as a finding.
_WINGDINGS = _table(
    {
        0x21: "✏✂✁",
        0x28: "☎✆✉✉",
        0x3F: "✍",
        0x45: "☜☞☝☟",
        0x4A: "☺😐☹",
        0x55: "✝✝",
        0x6C: "●○■☐☐☐☐◆◆◆❖◆☒",
        0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
        0x9E: "·•▪○○○◉◎○▪☐",
        0xAA: "✦★✶✴✹✵",
        0xC4: "↳",
        0xD7: "◄➢▲▼",
        0xDC: "➲",
        0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕",
        0xFB: "✗✓☒☑",
    }
)
_WINGDINGS_2 = _table(
    {0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x95: "••●●○○○◉◉", 0x9F: "▪▪■■☐☐"}
)
_WINGDINGS_3 = _table({0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷", 0x7C: "◀▶", 0x81: "▲▼◀▶"})
_WEBDINGS = _table({0x33: "◀▶▲▼", 0x3C: "■●", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"})
_MT_EXTRA = _table(
    {0x3A: "~≃", 0x3D: "≪", 0x3F: "≫", 0x49: "∩", 0x4B: "…⋯⋮", 0x55: "∪", 0x68: "ℏ", 0x6C: "ℓ∓", 0x6F: "∘≺"}
)
# Unicode took over the Zapf Dingbats in their order, but for those that it already had.
_DINGBATS = {
    **{code: chr(0x26E0 + code) for code in range(0x21, 0x7F)},
    **{code: chr(0x26C0 + code) for code in range(0xA1, 0xFF)},
    **_table({0x25: "☎", 0x2A: "☛☞", 0x48: "★", 0x6C: "●○■☐☐☐☐▲▼◆❖◗", 0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩", 0xD5: "→↔↕"}),
}
_FONTS = {
    "symbol": _SYMBOL,
    "standardsymbols": _SYMBOL,
    "standardsyml": _SYMBOL,
    "euclidsymbol": _SYMBOL,
    "mtsymbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": _WINGDINGS_2,
    "wingdings3": _WINGDINGS_3,
    "webdings": _WEBDINGS,
    "mtextra": _MT_EXTRA,
    "zapfdingbats": _DINGBATS,
    "itczapfdingbats": _DINGBATS,
    "dingbats": _DINGBATS,
    "monotypesorts": _DINGBATS,
    "zadb": _DINGBATS,
}
_SUBSET = re.compile(r"^/?[A-Z]{6}\+")
_NAME = re.compile(
    rf"({'|'.join(_FONTS)})(?:l|mt|ps|itc|bt|std|prop|regular|medium|bold|italic|oblique|identityh)*"
)


@remember(10_000)
def _signs(font: str) -> dict[int, str]:
    without_subset = _SUBSET.sub("", font[:100])
    name = _NAME.fullmatch(re.sub(r"[^a-z0-9]", "", without_subset.lower()))
    return _FONTS[name[1]] if name else {}


def is_symbol_font(font: str) -> bool:
    """Fonts such as Segoe UI Symbol are not: their signs have their own places in Unicode."""
    return bool(_signs(font))


def symbol(font: str, code: int) -> str:
    """What a symbol font shows for a byte, or for its copy at U+F000. Any other character is itself."""
    if code in _COPIES:
        code &= 0xFF
    if code <= 0x20 or code > 0xFF:
        return chr(code)
    return _signs(font).get(code, UNKNOWN)


def in_font(font: str, text: str) -> str:
    """Text as a font shows it. Copies at U+F000 in an ordinary font were pasted, nearly always from Symbol."""
    if is_symbol_font(font):
        return "".join(" " if letter == "\xa0" else symbol(font, ord(letter)) for letter in text)
    if text.isascii():
        return text
    return "".join(_stray(ord(letter)) if ord(letter) in _COPIES else letter for letter in text)


def _stray(code: int) -> str:
    # These are Word's bullets, ticks and arrows, where Symbol has card suits, logic and rare letters.
    from_wingdings = (code & 0xFF) in b"ovx\x9f\xa7\xa8\xd8\xe0\xe8\xf0\xfb\xfc\xfd\xfe"
    return symbol("Wingdings" if from_wingdings else "Symbol", code)
