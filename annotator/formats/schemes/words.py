"""What a piece of a scheme's text is, by its form and by each language's `scheme_columns.toml`."""

import re

from annotator.formats import vocabulary
from annotator.formats.tables.scheme_columns import is_known
from classifier.codes import acr
from classifier.text.words import fold_accents

_FILE = "scheme_columns"
_AXES = {word: axis for axis in acr.AXES for word in vocabulary.word_list(_FILE, axis)}
_AREAS = {word: area for area in acr.AREAS for word in vocabulary.word_list(_FILE, f"areas.{area}")}
_LEVELS = vocabulary.word_set(_FILE, "levels")
_FILLERS = vocabulary.word_set(_FILE, "fillers", "qualifiers") | _LEVELS | {"acr"}
_LONGEST_HEADING = 80

_CODE = r"(?:[A-Z]{1,5}[-_]?|[.,]|[-–xX]\.)?[0-9](?:[0-9A-Zx]|[.,_-](?=[0-9A-Z])){0,24}"
_LEADER = re.compile(r" ?(?:[.·_]{3,}|(?:[.·] ){3,}|…+(?:\.(?![0-9]))*)")
_BARE = re.compile(rf"[(\[]?({_CODE})[.)\]]?")
_CODE_FIRST = re.compile(rf"(?:[-–•*·] )?[(\[]?({_CODE}|[A-Z]{{1,4}}(?=[.)] ))[.):\]]*(?: [-–—:=])? (.+)")
_CODE_LAST = re.compile(rf"(.+?) \(({_CODE})\.?\)")
_NAMED_LEVEL = re.compile(rf"(?:macro-?)?{vocabulary.any_word(_FILE, 'levels')} (?=[0-9])")
_NOTE_WORD = vocabulary.any_word(_FILE, "notes")
_NOTE = re.compile(rf"[(\[]?{_NOTE_WORD}(?![^\W\d]|-)")
_NOTE_IN_A_TITLE = re.compile(
    rf" [(\[]{_NOTE_WORD}[ :.]|[,;.]? {_NOTE_WORD} ?:|(?:[,;]| [-–—]) {_NOTE_WORD} (?=.*\d)"
)


def _folded(text: str) -> str:
    """As long as the text, so that a place in one is a place in the other."""
    folded = fold_accents(text.lower())
    return folded if len(folded) == len(text) else "".join(fold_accents(c.lower())[:1] or c for c in text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _folded(text)) if len(text) <= _LONGEST_HEADING else []


def bare_code(text: str) -> str:
    """The code, if the text is nothing else."""
    found = _BARE.fullmatch(text)
    return found[1] if found else ""


def code_and_title(text: str) -> tuple[str, str]:
    """The code is empty if there is none. It comes first, or last after a dotted leader or in parentheses."""
    text = re.sub(r"^\. (?=[0-9])", ".", text)
    if named := _NAMED_LEVEL.match(_folded(text[:30])):
        text = text[named.end() :]
    before, *after = (part.strip() for part in _LEADER.split(text, maxsplit=1))
    if after and bare_code(before):
        return bare_code(before), after[0]
    ends_in_code = bool(after and bare_code(after[0]))
    # After a code and its title, a leader leads to a page number.
    if first := _CODE_FIRST.fullmatch(before if ends_in_code or after == [""] else text):
        return first[1], first[2]
    if ends_in_code:
        return bare_code(after[0]), before
    if last := _CODE_LAST.fullmatch(text):
        is_area_heading = area_named(last[1]) == last[2]
        if is_area_heading:
            return last[2], last[1]
    return "", text


def has_leader(text: str) -> bool:
    return _LEADER.search(text) is not None


def axis_heading(text: str) -> str:
    """The axis that a heading such as "Anatomical field" or "Codes pathologiques" names, if it is one."""
    words = _words(text)
    axes = {_AXES[word] for word in words if word in _AXES}
    others = [word for word in words if word not in _AXES and word not in _FILLERS and len(word) > 1]
    return axes.pop() if len(axes) == 1 and all(map(is_known, others)) else ""


def area_named(text: str) -> str:
    """The digit of the macro-area whose name the text is, if any."""
    words = [word for word in _words(text) if word not in _FILLERS]
    return _AREAS.get(words[0], "") if words else ""


def is_only_an_area(text: str) -> bool:
    words = [word for word in _words(text) if word not in _FILLERS]
    return bool(area_named(text)) and 2 * sum(word in _AREAS for word in words) >= len(words)


def names_a_level(header: str) -> bool:
    return any(word in _LEVELS for word in _words(header))


def is_column_name(text: str) -> bool:
    words = _words(text)
    return bool(words) and all(word in _FILLERS or word in _AXES or is_known(word) for word in words)


def is_note(text: str) -> bool:
    return _NOTE.match(_folded(text[:40])) is not None


def title_and_note(title: str) -> tuple[str, str]:
    found = _NOTE_IN_A_TITLE.search(_folded(title))
    return (title[: found.start()], title[found.start() :].lstrip(" ,;.-–—")) if found else (title, "")
