"""Regular expressions that name a list of `documents.toml` or `messages.toml` in angle brackets.

`<pages.page>` stands for any entry of that list in any language. The English files say what each list is for.
"""

import re
from typing import NamedTuple

from annotator.formats import vocabulary

_KEY = re.compile(r"<(\w+\.\w+)>")


class WordLists(NamedTuple):
    file: str

    def expand(self, pattern: str) -> str:
        return _KEY.sub(lambda key: vocabulary.any_pattern(self.file, key[1]), pattern)

    def compile(self, pattern: str, flags: int = 0) -> re.Pattern[str]:
        return re.compile(self.expand(pattern), flags)


DOCUMENT_WORDS = WordLists("documents")
MESSAGE_WORDS = WordLists("messages")
