"""A look at the start of an import's files, before anything is stored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from annotator.formats.checks import check_record
from annotator.formats.options import Reading
from annotator.formats.privacy import identifying_text
from annotator.formats.record import Item, Notice, Problem, Record, Rejected, Unreadable
from annotator.formats.sources import Source, read_versions
from annotator.formats.versions import resolve_versions
from classifier.errors import InputError

MOST_ITEMS = 3000
MOST_SECONDS = 4
SEARCHED_FOR_IDENTIFIERS = 300


@dataclass
class Preview:
    records: list[Record] = field(default_factory=list)
    rejected: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    questions: list[Unreadable] = field(default_factory=list)
    """Files that cannot be read until an option is set."""
    repeated: list[str] = field(default_factory=list)
    """Identifiers that come with more than one text."""
    identifying: dict[str, str] = field(default_factory=dict)
    """An example of each kind of identifier that the texts seem to hold."""
    whole: bool = True
    """Whether the files were read to their ends."""


def look_at(sources: Sequence[Source], reading: Reading) -> Preview:
    preview = Preview()
    texts: dict[str, str] = {}
    repeated: dict[str, None] = {}
    for item in resolve_versions(_starts(sources, reading, preview), reading.options.repeats):
        if isinstance(item, Unreadable) and item.option:
            preview.questions.append(item)
        elif not isinstance(item, Record):
            (preview.warnings if isinstance(item, Notice) else preview.rejected).append(item)
        else:
            try:
                preview.warnings += [Notice(item.where, reason) for reason in check_record(item)]
            except InputError as error:
                preview.rejected.append(Rejected(item.where, str(error)))
                continue
            if texts.setdefault(item.id, item.text) != item.text:
                repeated[item.id] = None
            preview.records.append(item)
    preview.repeated = list(repeated)
    for record in preview.records[:SEARCHED_FOR_IDENTIFIERS]:
        preview.identifying = identifying_text(record.text[:20_000]) | preview.identifying
    return preview


def _starts(sources: Sequence[Source], reading: Reading, preview: Preview) -> Iterator[Item]:
    deadline = time.monotonic() + MOST_SECONDS
    share = max(20, MOST_ITEMS // max(1, len(sources)))
    for source in sources:
        for number, item in enumerate(read_versions([source], reading)):
            if number == share:
                preview.whole = False
                break
            yield item
            if time.monotonic() > deadline and isinstance(item, Record) and number >= 5:
                preview.whole = False
                return
        if time.monotonic() > deadline and source is not sources[-1]:
            preview.whole = False
            return
