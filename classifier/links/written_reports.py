"""The model-written, model-labelled reports in each language's `starter/` folder.

`== title` opens a report, and an empty line a paragraph. Any other line is a sentence after its section: `H:` for
the history, `C:` for a conclusion, `F:` for a finding, or `F 1 3:` for one that is linked to conclusions 1 and 3.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document, Link, Sentence
from classifier.languages import LANGUAGES

_SECTIONS = {"H": HISTORY, "F": FINDINGS, "C": CONCLUSION}
_TITLE = re.compile(r"^== *(.*)$", re.MULTILINE)
_LINE = re.compile(r"(?P<section>C|[HF](?P<linked>(?: \d+)*)): +(?P<sentence>\S.*)")


class WrittenReport(NamedTuple):
    title: str
    """It names the case, and so is no part of the text."""
    document: Document
    links: set[Link]


def written_reports() -> Iterator[WrittenReport]:
    for language in LANGUAGES:
        folder = files("classifier.languages") / language / "starter"
        for file in sorted(folder.iterdir() if folder.is_dir() else (), key=lambda file: file.name):
            if file.name.endswith(".txt"):
                yield from read_written(file.read_text(encoding="utf-8"), language)


def read_written(content: str, language: str) -> list[WrittenReport]:
    """The reports of one file. What stands above the first title is a comment."""
    _, *pieces = _TITLE.split(content)
    return [_report(title, body, language) for title, body in zip(pieces[::2], pieces[1::2], strict=True)]


def _report(title: str, body: str, language: str) -> WrittenReport:
    text, gap = "", ""
    sentences: list[Sentence] = []
    numbered: list[tuple[int, int]] = []
    for line in map(str.strip, body.strip().splitlines()):
        if not line:
            gap = "\n\n"
            continue
        match = _LINE.fullmatch(line)
        if match is None:
            raise ValueError(f'The report "{title}" ({language}) has a line that is no sentence: {line}')
        section = _SECTIONS[line[0]]
        if sentences and sentences[-1].section != section:
            gap = "\n\n"
        numbered += [(len(sentences), int(number)) for number in (match["linked"] or "").split()]
        start = len(text) + len(gap)
        text += gap + match["sentence"]
        sentences.append(Sentence(start, len(text), section))
        gap = " "
    document = Document(text, tuple(sentences), language)
    conclusions = dict(enumerate(document.conclusions, start=1))
    if not document.pairs or any(number not in conclusions for _, number in numbered):
        raise ValueError(
            f'The report "{title}" ({language}) lacks findings, or a conclusion that it links to.'
        )
    return WrittenReport(title, document, {(finding, conclusions[number]) for finding, number in numbered})
