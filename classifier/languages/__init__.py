"""The words of each language, one folder a language. Adding a folder with a `text.toml` adds a language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from classifier.errors import InputError
from classifier.translation import gettext as _

__all__ = ["LANGUAGES", "check_language", "read"]

_FOLDERS = {
    folder.name: folder
    for folder in sorted(files(__name__).iterdir(), key=lambda folder: folder.name)
    if (folder / "text.toml").is_file()
}


def check_language(language: str) -> None:
    if language not in _FOLDERS:
        message = _('The language "{language}" is not known. Use one of: {known}.')
        raise InputError(message.format(language=language, known=", ".join(_FOLDERS)))


@cache
def read(language: str, name: str) -> dict[str, Any]:
    """The content of `<language>/<name>.toml`, empty if the language has no such file. Do not change it."""
    check_language(language)
    file = _FOLDERS[language] / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


LANGUAGES: dict[str, str] = {code: read(code, "text")["name"] for code in _FOLDERS}
"""Each language's code, which is its folder's name, and its name in English."""
