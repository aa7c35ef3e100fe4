"""Splitting an import's new reports on every core, ahead of the batch that stores them."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from annotator.features.importing.actions.entries import brings_its_split, names_of
from annotator.formats import limits, validation
from annotator.formats.record import Item, Record
from annotator.formats.splits import Asked, find_all
from annotator.hosting.parallel import cores
from annotator.hosting.spreading import spread
from annotator.models import Study
from annotator.queries.rows import any_of
from annotator.queries.splits import rules_of

TASK_ITEMS = 200
TASK_CHARACTERS = 400_000
# Fewer are split before another process has started.
FEW_REPORTS = 1_000


def with_splits(study: Study, items: Iterable[Item]) -> Generator[Item, None, None]:
    """The same items. A record that will need a split has it as `found`."""
    found = spread(find_all, _tasks(study, items), processes=cores, worth=FEW_REPORTS)
    with closing(found):
        for (part, wanted), splits in found:
            for (record, asked), split in zip(wanted, splits, strict=True):
                record.found = asked, split
            yield from part


def in_parts(items: Iterable[Item], length: Callable[[], int], most_characters: int) -> Iterator[list[Item]]:
    """`length` is asked anew for each part."""
    part: list[Item] = []
    size, most_items = 0, length()
    for item in items:
        part.append(item)
        size += len(item.text) if isinstance(item, Record) else 0
        if len(part) == most_items or size > most_characters:
            yield part
            part, size, most_items = [], 0, length()
    if part:
        yield part


def _tasks(
    study: Study, items: Iterable[Item]
) -> Iterator[tuple[tuple[list[Item], list[tuple[Record, Asked]]], list[Asked]]]:
    for part in in_parts(items, lambda: TASK_ITEMS, TASK_CHARACTERS):
        records = [item for item in part if isinstance(item, Record) and _may_need_a_split(study, item)]
        names = [names_of(record)[0] for record in records]
        stored = set(study.reports.filter(identifier__in=any_of(names)).values_list("identifier", flat=True))
        wanted = [
            (record, _asked(study, record))
            for record, name in zip(records, names, strict=True)
            if name not in stored
        ]
        yield (part, wanted), [asked for _record, asked in wanted]


def _may_need_a_split(study: Study, record: Record) -> bool:
    return 0 < len(record.text) <= limits.REPORT_CHARACTERS and not brings_its_split(study, record)


def _asked(study: Study, record: Record) -> Asked:
    """As it will be once `validation.check_record` has tidied the record."""
    language = validation.language_code(record.language) or study.language
    return validation.storable(record.text), language or None, rules_of(study)
