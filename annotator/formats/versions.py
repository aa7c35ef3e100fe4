"""Several rows or messages under one identifier: joining them, or keeping the latest."""

import datetime
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, replace
from itertools import groupby

from annotator.formats.columns import name_key, opening_kind
from annotator.formats.record import Answer, Item, Notice, Part, Record, Rejected, Version
from classifier.document import Section, Sentence

STATUSES = {
    "preliminary": "p r s i prelim wet draft partial registered unverified dictated prov vorlaufig bozza",
    "final": "f u final signed verified complete approved defini firma valid freigegeben endgultig",
    "corrected": "c m correct amend modifi revised rettific corregid corrig korrig",
    "addendum": "addend append nachtrag adenda integrazione",
    "withdrawn": "x w d cancel enteredinerror deleted withdrawn annul anulad storn",
}


def read_status(value: str) -> str:
    key = name_key(value)
    for status, starts in STATUSES.items():
        if any(key == start or (len(start) > 1 and key.startswith(start)) for start in starts.split()):
            return status
    return ""


def resolve_versions(items: Iterable[Item], repeats: str) -> Iterator[Item]:
    """Records that have a `version` wait in a temporary database until all have been read."""
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("CREATE TABLE reports (key TEXT UNIQUE)")
        waiting.execute("CREATE TABLE versions (report INTEGER, record TEXT)")
        waiting.execute("CREATE INDEX in_order ON versions (report)")
        for item in items:
            if not isinstance(item, Record) or item.version is None:
                yield item
                continue
            key = json.dumps([item.id, item.patient, item.version.subject])
            waiting.execute("INSERT OR IGNORE INTO reports VALUES (?)", [key])
            waiting.execute(
                "INSERT INTO versions SELECT rowid, ? FROM reports WHERE key = ?",
                [json.dumps(asdict(item), default=str), key],
            )
        rows = waiting.execute("SELECT report, record FROM versions ORDER BY report, rowid")
        for _, group in groupby(rows, key=lambda row: row[0]):
            yield from _resolve([_thaw(row[1]) for row in group], repeats)


def _thaw(frozen: str) -> Record:
    record = Record(**(data := json.loads(frozen)))
    record.date = data["date"] and datetime.date.fromisoformat(data["date"])
    record.version = Version(*data["version"][:-1])._replace(
        parts=tuple(Part(*p) for p in data["version"][-1])
    )
    record.sentences = data["sentences"] and [Sentence(*span) for span in data["sentences"]]
    record.sections = data["sections"] and [Section(*span) for span in data["sections"]]
    record.annotations = [Answer(**answer) for answer in data["annotations"]]
    return record


def _version(record: Record) -> Version:
    assert record.version is not None
    return record.version


def _resolve(records: list[Record], repeats: str) -> Iterator[Item]:
    lines = all(_version(record).line is not None for record in records)
    # Messages always name their examination, and are versions whatever is chosen for tables.
    if repeats == "join" and not _version(records[0]).subject and not lines:
        yield _joined(records)
        return
    if lines:
        stages: dict[Version, list[Record]] = {}
        for record in records:
            stages.setdefault(_version(record)._replace(line=None, time=""), []).append(record)
        for stage in stages.values():
            if len({_version(record).line for record in stage}) < len(stage) and repeats != "join":
                reason = (
                    f'Two rows of "{stage[0].id}" have the same line number. '
                    "Choose to join them all the same (--repeats join), or mend the file."
                )
                yield from (Rejected(record.where, reason) for record in records)
                return
        records = [_joined(sorted(stage, key=lambda r: _version(r).line or 0)) for stage in stages.values()]
    yield from _latest(records)


def _joined(records: list[Record]) -> Record:
    first = records[0]
    if len(records) == 1:
        return first
    texts = [
        _as_addendum(record.text)
        if _version(record).status == "addendum" != _version(before).status
        else record.text
        for before, record in zip([first, *records], records, strict=False)
    ]
    answers: list[Answer] = []
    for record in records:
        answers += [answer for answer in record.annotations if answer not in answers and answer.links is None]
    return replace(
        first,
        text="\n".join(texts),
        date=next((record.date for record in records if record.date), None),
        metadata={key: value for record in reversed(records) for key, value in record.metadata.items()},
        annotations=answers,
        sentences=None,
        sections=None,
    )


def _as_addendum(text: str) -> str:
    return text if opening_kind(text) == "addendum" else f"ADDENDUM: {text}"


def _only_adds(later: Record, earlier: Record) -> bool:
    """An addendum may come alone or with the report that it adds to."""
    if _version(later).status != "addendum" and opening_kind(later.text) != "addendum":
        return False
    before, after = (set(re.findall(r"\w+", record.text.lower())) for record in (earlier, later))
    return len(before & after) < 0.8 * len(before)


def _latest(records: list[Record]) -> Iterator[Item]:
    timed = all(_version(record).time for record in records)

    def age(record: Record) -> tuple[bool, float, bool]:
        status, time, *_ = _version(record)
        return (
            status != "preliminary",
            datetime.datetime.fromisoformat(time).timestamp() if timed else 0,
            status not in ("", "preliminary", "final"),
        )

    kept, *others = sorted(records, key=age)
    for later in others:
        status = _version(later).status
        if not later.text.strip() and status != "withdrawn":
            yield Notice(
                later.where, f'This version of "{later.id}" has no text, so the earlier one was kept.'
            )
        elif kept.text.strip() and status != "withdrawn" and _only_adds(later, kept):
            yield Notice(later.where, f'This addendum was added to the report "{kept.id}".')
            kept = replace(
                kept, text=f"{kept.text}\n\n{_as_addendum(later.text)}", sentences=None, sections=None
            )
        else:
            yield Notice(
                kept.where, f'This version of "{kept.id}" was replaced by a later one ({later.where}).'
            )
            later.annotations = later.annotations or [a for a in kept.annotations if a.links is None]
            kept = later
    if _version(kept).status == "withdrawn":
        yield Rejected(kept.where, f'The report "{kept.id}" is marked as cancelled or entered in error.')
    else:
        yield kept
