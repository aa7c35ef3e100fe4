"""Fictional reports in the house styles of five languages, split with the language detected.

In house_styles/, `=== name [birads=N]` opens a report, and the sentences that a radiologist would
expect are marked: <<history>>, [[findings]], {{conclusion}}. Nothing else may be linkable.
"""

import re
from pathlib import Path

import pytest

from classifier.text import birads, split_report

SECTIONS = {"<<": "history", "[[": "findings", "{{": "conclusion"}
MARKED = re.compile(r"(<<|\[\[|\{\{)(.*?)(?:>>|\]\]|\}\})", re.DOTALL)


def reports():
    for path in sorted((Path(__file__).parent / "house_styles").glob("*.txt")):
        for report in path.read_text(encoding="utf-8").split("\n=== "):
            heading, marked = report.removeprefix("=== ").split("\n", 1)
            name, _, category = heading.partition(" birads=")
            yield pytest.param(path.stem, marked, category or None, id=f"{path.stem}-{name}")


@pytest.mark.parametrize(("language", "marked", "category"), list(reports()))
def test_report_is_split_as_a_radiologist_expects(language, marked, category):
    expected = [(SECTIONS[mark], words) for mark, words in MARKED.findall(marked)]
    for line_end in ("\n", "\r\n"):
        text = MARKED.sub(r"\2", marked).replace("\n", line_end)
        split = split_report(text)
        found = [
            (section, text[start:end].replace(line_end, "\n")) for start, end, section in split.sentences
        ]
        assert found == expected
        assert split.language == language
        assert birads(text, split) == category
