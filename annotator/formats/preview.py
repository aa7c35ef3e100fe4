"""A look at the start of an import's files, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.formats.options import Reading
from annotator.formats.preview_budget import PreviewBudget
from annotator.formats.privacy import identifying_text
from annotator.formats.record import Item, Record, Unreadable
from annotator.formats.sources import Source, read_sources

SEARCHED_FOR_IDENTIFIERS = 300
SEARCHED_CHARACTERS = 20_000


@dataclass
class Preview:
    items: list[Item] = field(default_factory=list)
    questions: list[Unreadable] = field(default_factory=list)
    """Files that cannot be read until an option is set."""
    repeated: list[str] = field(default_factory=list)
    """Identifiers that come with more than one text."""
    identifying: dict[str, str] = field(default_factory=dict)
    """An example of each kind of identifier that the texts seem to hold."""
    whole: bool = True
    """Whether the files were read to their ends."""

    @property
    def has_uncredited_answers(self) -> bool:
        """Whether any came in a table's column that does not say who gave them."""
        records = (item for item in self.items if isinstance(item, Record))
        return any(not answer.annotator for record in records for answer in record.annotations)


def look_at(sources: Sequence[Source], reading: Reading) -> Preview:
    preview = Preview()
    reading.budget = PreviewBudget()
    for item in read_sources(sources, reading):
        if isinstance(item, Unreadable) and item.option:
            preview.questions.append(item)
        else:
            preview.items.append(item)
    preview.whole = reading.budget.whole
    records = [item for item in preview.items if isinstance(item, Record) and item.text.strip()]
    preview.repeated = _with_several_texts(records)
    for record in records[:SEARCHED_FOR_IDENTIFIERS]:
        preview.identifying = identifying_text(record.text[:SEARCHED_CHARACTERS]) | preview.identifying
    return preview


def _with_several_texts(records: Sequence[Record]) -> list[str]:
    first_texts: dict[str, str] = {}
    repeated = []
    for record in records:
        first_texts.setdefault(record.id, record.text)
        if record.text != first_texts[record.id]:
            repeated.append(record.id)
    return list(dict.fromkeys(repeated))
