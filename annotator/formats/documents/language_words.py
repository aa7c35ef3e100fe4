"""The words of every language together, since a file is read before its language is known.

Each key is a list in a language's `documents.toml` or `messages.toml`. The English files say what each is for.
Another language may leave out any key, or the whole file.
"""

import re
from typing import NamedTuple

from classifier.languages import LANGUAGES, read

_KEY = re.compile(r"<(\w+\.\w+)>")
_NOTHING = "(?!)"


class WordLists(NamedTuple):
    """A key names a table and a list in it, as `pages.page` does."""

    file: str

    def _entries(self, key: str) -> list[str]:
        table, name = key.split(".")
        entries: list[str] = []
        for language in LANGUAGES:
            entries += read(language, self.file).get(table, {}).get(name, [])
        return list(dict.fromkeys(entries))

    def plain(self, key: str) -> frozenset[str]:
        """For a list of plain words."""
        return frozenset(self._entries(key))

    def expand(self, pattern: str) -> str:
        """A regular expression in which each `<key>` has become a choice among that list's entries."""

        def choice(key: re.Match[str]) -> str:
            entries = self._entries(key[1]) or [_NOTHING]
            return "(?:" + "|".join(entries) + ")"

        return _KEY.sub(choice, pattern)

    def compile(self, pattern: str, flags: int = 0) -> re.Pattern[str]:
        return re.compile(self.expand(pattern), flags)


DOCUMENT_WORDS = WordLists("documents")
MESSAGE_WORDS = WordLists("messages")
