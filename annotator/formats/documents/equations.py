"""Equations on one line. Their parts have the names that Word gives them in docx and RTF."""

import re
from collections.abc import Mapping, Sequence

from annotator.formats.documents import typography


def _term(text: str) -> str:
    return text if re.fullmatch(r"[\w.,]*|\([^()]*\)", text) else f"({text})"


def _power(text: str) -> str:
    is_number = re.fullmatch(r"[-−+]?\d*", text)
    return typography.raised(text) if is_number else f"^{_term(text)}"


def formula(kind: str, parts: Sequence[tuple[str, str]], settings: Mapping[str, str]) -> str:
    """One construction, from the names and texts of its parts."""
    named = dict(parts)
    base, below, above = (named.get(name, "") for name in ("e", "sub", "sup"))
    match kind:
        case "f":
            return f"{_term(named.get('num', ''))}/{_term(named.get('den', ''))}"
        case "sSup" | "sSub" | "sSubSup":
            return base + below + _power(above)
        case "sPre":
            return _power(above) + below + base
        case "rad":
            return f"{typography.raised(named.get('deg', ''))}√{_term(base)}"
        case "nary":
            return f"{settings.get('chr', '∫')}{_term(below)}{_power(above)} {base}"
        case "d":
            inside = settings.get("sepChr", "|").join(text for name, text in parts if name == "e")
            return settings.get("begChr", "(") + inside + settings.get("endChr", ")")
        case "func" | "m" | "mr" | "eqArr" | "oMathPara":
            return " ".join(text for _, text in parts if text)
        case _:
            return "".join(text for _, text in parts)
