"""The fictional reports of the demonstration study, read from the text files in `reports/`.

A report starts with `=== ID`, then `key: value` lines, an empty line and its text. Tags at the ends of
sentences mark the links, so they do not depend on how the splitter numbers sentences:

    There is a 9 mm cyst.{a} The lump is new.{a?}
    IMPRESSION: Simple cyst.{A}

A capital names a conclusion, its small letter links a finding to it, and `?` makes the link arguable.
"""

import datetime
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from classifier.document import CONCLUSION, Document, Link
from classifier.questions import Answers
from classifier.text import read_document

_TAG = re.compile(r"\{([A-Za-z? ]+)\}")


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    date: datetime.date
    modality: str
    document: Document
    firm_links: frozenset[Link]
    arguable_links: frozenset[Link]
    code: str
    other_codes: tuple[str, ...]
    """What a reader might choose instead."""
    miscoded: str
    """A wrong code to store, for the search for miscoded reports to find."""
    flaw: str
    """What is wrong with the report on purpose, for the completeness check to find."""


@cache
def read_cases() -> tuple[Case, ...]:
    """Every report, oldest first."""
    cases = [
        parse_case(block)
        for file in (files("annotator.demo") / "reports").iterdir()
        if file.name.endswith(".txt")
        for block in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    ]
    return tuple(sorted(cases, key=lambda case: (case.date, case.id)))


@cache
def read_answers() -> dict[str, Answers]:
    """To the demonstration's form, for some of the reports."""
    return tomllib.loads((files("annotator.demo") / "answers.toml").read_text(encoding="utf-8"))


def parse_case(block: str) -> Case:
    head, tagged = block.strip().split("\n\n", 1)
    name, *lines = head.splitlines()
    fields = dict(line.split(": ", 1) for line in lines)
    document = read_document(_TAG.sub("", tagged), "en")
    tags = _tags_by_sentence(name, tagged, document)
    conclusions = {tag.lower(): sentence for sentence, tag in tags if tag.isupper()}
    links = {(sentence, conclusions[tag[0]]): tag.endswith("?") for sentence, tag in tags if tag.islower()}
    code, _, others = fields["code"].partition(" or ")
    return Case(
        id=name,
        date=datetime.date.fromisoformat(fields["date"]),
        modality=fields["modality"],
        document=document,
        firm_links=frozenset(link for link, arguable in links.items() if not arguable),
        arguable_links=frozenset(link for link, arguable in links.items() if arguable),
        code=code,
        other_codes=tuple(others.split()),
        miscoded=fields.get("miscoded", ""),
        flaw=fields.get("flaw", ""),
    )


def _tags_by_sentence(name: str, tagged: str, document: Document) -> list[tuple[int, str]]:
    tags = []
    removed = 0
    for match in _TAG.finditer(tagged):
        place = match.start() - removed
        removed += len(match[0])
        for index, (start, end, section) in enumerate(document.sentences):
            if start < place <= end and (section == CONCLUSION) == match[1].isupper():
                tags += [(index, tag) for tag in match[1].split()]
                break
        else:
            raise ValueError(f"{name}: the tag {match[0]} does not end a sentence of its section.")
    return tags
