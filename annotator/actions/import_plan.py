"""What a batch of records would change in a study. Making the plan reads the database and writes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.formats import checks
from annotator.formats.columns import name_key
from annotator.formats.record import Answer, Item, Notice, Problem, Record, Rejected
from annotator.models import Annotation, Report, SampleReport, Study, Task
from annotator.models.annotations import as_stored
from annotator.models.reports import keyed_hash
from annotator.queries.schemes import scheme_of
from annotator.queries.splits import split_for
from classifier.codes.scheme import TypedCode
from classifier.document import CONCLUSION, Sentence
from classifier.errors import InputError
from classifier.folds import text_digest
from classifier.text import Split, birads

AnswerKey = tuple[str, str, bool]
"""The annotator's name, the task, and whether the answer is adjudicated."""


@dataclass(slots=True)
class Entry:
    """A report that the batch names, whether it is stored already (`pk`) or new."""

    fields: dict[str, Any]
    pk: int = 0
    known: dict[AnswerKey, tuple[str, Any]] = field(default_factory=dict)
    """The state and value of each answer that it has."""
    added: list[Answer] = field(default_factory=list)


def split_of(study: Study, record: Record) -> Split:
    """The record's own sentences and sections, and the study's way of splitting for what it lacks."""
    language = record.language or study.language
    if record.sentences is not None and record.sections is not None and language:
        return Split(tuple(record.sentences), tuple(record.sections), language)
    found = split_for(study, record.text, language or None)
    if record.sentences is None:
        return found
    sections = found.sections if record.sections is None else tuple(record.sections)
    return Split(tuple(record.sentences), sections, found.language)


def _value(answer: Answer) -> Any:
    return (answer.code, answer.other_codes) if answer.links is None else as_stored(answer.links)


class Plan:
    def __init__(self, study: Study, items: Sequence[Item], annotator: str) -> None:
        self.study = study
        self.annotator = annotator
        self.scheme = scheme_of(study)
        self.counts: Counter[str] = Counter()
        self.problems: list[Problem] = []
        self.origins = dict(study.members.values_list("name", "origin"))
        self._open_samples = {
            (task, name): pk
            for task, name, pk in study.samples.filter(closed_at=None).values_list("task", "name", "pk")
        }
        self._codes: dict[str, TypedCode] = {}
        self.entries = self._stored([checks.storable(i.id).strip() for i in items if isinstance(i, Record)])
        for item in items:
            if not isinstance(item, Record):
                self.problems.append(item)
                continue
            try:
                self.problems += [Notice(item.where, reason) for reason in self._add(item)]
            except InputError as error:
                self.problems.append(Rejected(item.where, str(error)))

    def _stored(self, identifiers: list[str]) -> dict[str, Entry]:
        wanted = ("pk", "identifier", "text", "sentences", "revision", "date", "metadata", "patient")
        reports = Report.objects.filter(study=self.study, identifier__in=identifiers).values(*wanted)
        by_pk = {row["pk"]: Entry(dict(row), row["pk"]) for row in reports}
        answers = Annotation.objects.filter(report_id__in=by_pk).values_list(
            "report_id", "annotator__name", "task", "adjudicated", "state", "links", "code", "other_codes"
        )
        for pk, name, task, adjudicated, state, links, *codes in answers:
            by_pk[pk].known[name, task, adjudicated] = (
                state,
                as_stored(links) if task == Task.LINKS else tuple(codes),
            )
        return {entry.fields["identifier"]: entry for entry in by_pk.values()}

    def _add(self, record: Record) -> list[str]:
        """Take all of the record, or raise and take none of it. Returns warnings."""
        warnings = checks.check_record(record)
        if record.plain_codes and self.scheme.is_acr:
            raise InputError("Its codes are not ACR codes, as this study's are. Import it into a new study.")
        answers = [read for answer in record.annotations if (read := self._read(answer, record, warnings))]
        entry = self.entries.get(record.id)
        is_new = entry is None
        if entry is None:
            entry = Entry(self._new_report(record))
        else:
            warnings += self._compare(record, entry.fields)
        added = self._new_answers(record, answers, entry)
        if record.sentences is None and any(answer.links for answer in added):
            warnings.append('The record has links but no "sentences", so they were laid on our own split.')

        self.entries[record.id] = entry
        for answer in added:
            entry.known[answer.annotator, answer.task, answer.adjudicated] = (answer.state, _value(answer))
            self.origins[answer.annotator] = answer.origin
            if answer.code:
                self.counts["coded"] += 1
                self.counts["repaired"] += answer.repaired
        entry.added += added
        self.counts["imported" if is_new or added else "unchanged"] += 1
        self.counts["extended"] += bool(added) and not is_new
        self.counts["unlinkable"] += is_new and not (
            entry.fields["finding_count"] and entry.fields["conclusion_count"]
        )
        return warnings

    def _patient(self, record: Record) -> str:
        return keyed_hash(self.study.key, record.patient, 32) if record.patient else record.patient_hash

    def _new_report(self, record: Record) -> dict[str, Any]:
        split = split_of(self.study, record)
        conclusions = sum(sentence.section == CONCLUSION for sentence in split.sentences)
        findings = len(split.sentences) - conclusions
        checks.check_pairs(findings * conclusions)
        metadata = record.metadata
        if "birads" not in map(name_key, metadata) and (category := birads(record.text, split)):
            metadata = {**metadata, "birads": category}
        return {
            "identifier": record.id,
            "label": keyed_hash(self.study.key, record.id, 8),
            "digest": text_digest(record.text),
            "patient": self._patient(record),
            "language": split.language,
            "date": record.date,
            "revision": 1,
            "finding_count": findings,
            "conclusion_count": conclusions,
            "metadata": metadata,
            "sentences": split.sentences,
            "sections": split.sections,
            "text": record.text,
        }

    def _compare(self, record: Record, stored: dict[str, Any]) -> list[str]:
        if record.text != stored["text"]:
            raise InputError(_text_conflict(record, stored))
        if record.sentences is not None and record.sentences != [tuple(span) for span in stored["sentences"]]:
            raise InputError(
                f'The report "{record.id}" is already there with a different split into sentences, which was '
                "kept. Export the study to get its current sentences."
            )
        given = {"date": record.date, "patient": record.patient and self._patient(record)}
        differing = [name for name, value in given.items() if value and value != stored[name]]
        differing += [
            key for key, value in record.metadata.items() if str(stored["metadata"].get(key)) != str(value)
        ]
        if differing:
            names = ", ".join(differing[:10])
            return [f'The report "{record.id}" is already there; what it has was kept for: {names}.']
        return []

    def _read(self, answer: Answer, record: Record, warnings: list[str]) -> Answer | None:
        """The answer with its code in standard form, or None if the code cannot be read."""
        answer.annotator = answer.annotator or self.annotator
        if not answer.code:
            return answer
        if answer.code not in self._codes:
            self._codes[answer.code] = self.scheme.read(answer.code)
        typed = self._codes[answer.code]
        if typed.code is None:
            record.metadata.setdefault("code_as_typed", answer.code[:255])
            cause = typed.problem or "the code is blank"
            warnings.append(f"{cause[0].upper()}{cause[1:]}. The report was imported without a code.")
            return None
        if typed.code != answer.code:
            answer.code_as_typed = answer.code_as_typed or answer.code
            answer.other_codes = [*typed.others, *answer.other_codes]
            answer.code, answer.repaired = typed.code, typed.repaired
        return answer

    def _new_answers(self, record: Record, answers: list[Answer], entry: Entry) -> list[Answer]:
        known, added = dict(entry.known), []
        origins: dict[str, str] = {}
        for answer in answers:
            name, key = answer.annotator, (answer.annotator, answer.task, answer.adjudicated)
            origin = self.origins.get(name) or origins.setdefault(name, answer.origin)
            if origin != answer.origin:
                raise InputError(f'The origin of "{name}" is {origin} elsewhere, but {answer.origin} here.')
            if answer.links is not None:
                if answer.links and record.sentences is None and entry.fields["revision"] > 1:
                    raise InputError('The report\'s split has been mended, so links need their "sentences".')
                answer.links = sorted(set(answer.links))
                sentences = [Sentence(*span) for span in entry.fields["sentences"]]
                checks.check_links(answer, sentences)
            if key not in known:
                self._check_sample(answer, entry)
                known[key] = (answer.state, _value(answer))
                added.append(answer)
            elif known[key] != (answer.state, _value(answer)):
                raise InputError(
                    f'The report "{record.id}" already has a different answer by "{name}" for {answer.task}, which '
                    "was kept. To keep both, import this one under another annotator's name."
                )
        return added

    def _check_sample(self, answer: Answer, entry: Entry) -> None:
        sample = self._open_samples.get((answer.task, answer.sample))
        if sample and not SampleReport.objects.filter(sample=sample, report=entry.pk).exists():
            raise InputError(
                f'The study has an open sample "{answer.sample}" without this report. '
                "Give the file's sample another name."
            )


def _text_conflict(record: Record, stored: dict[str, Any]) -> str:
    how = "in its white space only" if record.text.split() == stored["text"].split() else "in its text"
    cause = (
        f'Conflict: the report "{record.id}" is already there and differs {how}. The stored text was kept.'
    )
    if record.version and record.version.subject:
        return f"{cause} To use this version, undo the earlier import and import all versions together."
    if record.id_is_made_up:
        return f"{cause} Rows with no identifier go by file name and row: if this is a new file, rename it."
    return (
        f"{cause} If the file has several rows for a report, undo the import and join them or keep "
        "the latest (--repeats). Otherwise give this one another identifier."
    )
