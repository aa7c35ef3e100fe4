"""What a batch of records would change in a study. Making the plan reads the database and writes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annotator.actions.import_versions import Outcome, Verdict, Versions, has_marks
from annotator.formats import checks, limits
from annotator.formats.columns import name_key, named_role
from annotator.formats.record import Answer, Item, Notice, Problem, Record, Rejected, Withdrawn
from annotator.models import Annotation, Report, SampleReport, StoredScheme, Study, Task
from annotator.models.annotations import as_stored
from annotator.models.reports import keyed_hash
from annotator.models.texts import OtherText
from annotator.queries.imports import AS_IMPORTED
from annotator.queries.schemes import scheme_of
from annotator.queries.splits import split_for
from classifier.codes.scheme import CODE, Scheme, TypedCode
from classifier.document import CONCLUSION, Sentence
from classifier.errors import InputError
from classifier.folds import text_digest
from classifier.text import Split, birads

WHERE_TO_DECIDE = "See Later versions on the Import page."
_REMARKS = {
    Outcome.REPLACES: 'The report "{}" now has the text of this later version. The earlier is kept in its history.',
    Outcome.WAITS: 'This is a later version of "{}", which people have answered, so it waits for a lead to decide '
    f"(--replace-answered). {WHERE_TO_DECIDE}",
}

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
    as_imported: set[str] = field(default_factory=set)
    """The annotators whose codes stand as an import brought them."""
    repeated: list[AnswerKey] | None = None
    """Once a record has named a stored report, the answers that came again."""
    other_ids: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    later: OtherText | None = None
    """The version that the verdict is about, unsaved."""
    split: Split | None = None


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


def repair_warning(coded: int, repaired: int, scheme: Scheme) -> str:
    if not repaired:
        return ""
    reason = (
        f"{repaired:,} of {coded:,} codes needed repair; each is kept as typed too. Check that no "
        "spreadsheet has dropped their zeros: 05.311 cut to 5.311 is repaired to 50.311."
    )
    if 2 * repaired > coded and scheme.is_acr:
        reason += (
            " Most codes needed it. If they are not ACR codes (ICD's 786.2 looks like a short one),"
            " give the study their scheme first (--scheme), and undo any import of them before that."
        )
    return reason


def scheme_for(study: Study, items: Sequence[Item]) -> Scheme | None:
    """An export of ICD codes must not be "repaired" into ACR codes by a study that has chosen no scheme."""
    if not any(isinstance(item, Record) and item.plain_codes for item in items):
        return None
    chosen = StoredScheme.objects.filter(study=study), study.annotations.filter(task=Task.CODES)
    return None if any(rows.exists() for rows in chosen) else Scheme({CODE: {}}, official=False)


class Plan:
    def __init__(
        self, study: Study, items: Sequence[Item], annotator: str, *, replace_answered: bool = False
    ) -> None:
        self.study = study
        self.annotator = annotator
        self.new_scheme = scheme_for(study, items)
        self.scheme = self.new_scheme or scheme_of(study)
        self.counts: Counter[str] = Counter()
        self.problems: list[Problem] = []
        self.taken: list[Record] = []
        self.origins = dict(study.members.values_list("name", "origin"))
        self._open_samples = {
            (task, name): pk
            for task, name, pk in study.samples.filter(closed_at=None).values_list("task", "name", "pk")
        }
        self._codes: dict[str, TypedCode] = {}
        records = [item.record if isinstance(item, Withdrawn) else item for item in items]
        self.entries: dict[str, Entry] = {}
        self._by_other_id: dict[str, Entry] = {}
        self._load([name for record in records if isinstance(record, Record) for name in _names(record)])
        stored = [entry.pk for entry in self.entries.values()]
        self._versions = Versions(stored, replace_answered=replace_answered)
        for item in items:
            if isinstance(item, Withdrawn):
                self.problems.append(self._withdraw(item))
            elif not isinstance(item, Record):
                self.problems.append(item)
            else:
                try:
                    self.problems += [Notice(item.where, reason) for reason in self._add(item)]
                except InputError as error:
                    self.problems.append(Rejected(item.where, str(error)))

    def _load(self, names: list[str]) -> None:
        others = dict(
            self.study.other_identifiers.filter(identifier__in=names).values_list("identifier", "report")
        )
        wanted = (
            "pk",
            "identifier",
            "text",
            "sentences",
            "revision",
            "date",
            "metadata",
            "patient",
            "marks",
            "language",
            "batch_id",
        )
        reports = list(Report.objects.filter(study=self.study, identifier__in=names).values(*wanted))
        reports += Report.objects.filter(pk__in=others.values()).values(*wanted)
        by_pk = {row["pk"]: Entry(dict(row), row["pk"]) for row in reports}
        answers = Annotation.objects.filter(report_id__in=by_pk).annotate(as_imported=AS_IMPORTED)
        columns = ("annotator__name", "task", "adjudicated", "state", "links", "code", "other_codes")
        for pk, as_imported, name, task, adjudicated, state, links, *codes in answers.values_list(
            "report_id", "as_imported", *columns
        ):
            value = as_stored(links) if task == Task.LINKS else tuple(codes)
            by_pk[pk].known[name, task, adjudicated] = (state, value)
            if as_imported and task == Task.CODES and not adjudicated:
                by_pk[pk].as_imported.add(name)
        self.entries = {entry.fields["identifier"]: entry for entry in by_pk.values()}
        self._by_other_id = {name: by_pk[pk] for name, pk in others.items()}

    def _find(self, record: Record) -> Entry | None:
        found = (self.entries.get(name) or self._by_other_id.get(name) for name in _names(record))
        return next(filter(None, found), None)

    def _weigh(self, record: Record, entry: Entry | None) -> Verdict | None:
        if entry is None or not entry.pk or entry.later or not has_marks(record):
            return None
        return self._versions.weigh(record, entry.fields, self._patient(record))

    def _withdraw(self, item: Withdrawn) -> Rejected:
        entry = self._find(item.record)
        try:
            verdict = self._weigh(item.record, entry)
        except InputError as error:
            return Rejected(item.where, str(error))
        if entry is None:
            return item
        if verdict is None or verdict.outcome != Outcome.WAITS:
            return Rejected(
                item.where,
                f"{item.reason} Nothing shows this to be later than the one in the study, which stays.",
            )
        entry.verdict, entry.later = verdict, self._other_text(verdict.record, entry, {})
        self.counts["waiting"] += verdict.is_new
        return Rejected(
            item.where, f"{item.reason} It is in the study until a lead erases it. {WHERE_TO_DECIDE}"
        )

    def _add(self, record: Record) -> list[str]:
        """Take all of the record, or raise and take none of it. Returns warnings."""
        entry, names, is_empty = self._find(record), _names(record), not record.text.strip()
        if verdict := self._weigh(record, entry):
            record = verdict.record
        warnings = checks.check_record(record)
        if record.plain_codes and self.scheme.is_acr:
            raise InputError("Its codes are not ACR codes, as this study's are. Import it into a new study.")
        answers = [read for answer in record.annotations if (read := self._read(answer, record, warnings))]
        is_new = entry is None
        split, codes = None, {}
        if entry is None:
            entry = Entry(self._new_report(record))
        elif verdict is None or verdict.outcome in (Outcome.SAME_TEXT, Outcome.OVERTAKEN):
            warnings += self._compare(record, entry.fields, but_status=verdict is not None)
            warnings += [f'This version of "{record.id}" has no text, so the stored one was kept.'] * is_empty
        else:
            split = self._split(replace(record, language=entry.fields["language"]))
            codes = _changed_codes(answers, entry)
        added = self._new_answers(
            record, [answer for answer in answers if answer.annotator not in codes], entry
        )
        if record.sentences is None and any(answer.links for answer in added):
            warnings.append('The record has links but no "sentences", so they were laid on our own split.')

        self.entries[entry.fields["identifier"]] = entry
        self.taken.append(record)
        self._note_names(entry, names)
        self._note_answers(entry, answers, added)
        if verdict and verdict.outcome == Outcome.SAME_TEXT:
            entry.verdict, entry.later = verdict, self._other_text(record, entry, {})
        elif verdict and split:
            entry.verdict, entry.split = verdict, split
            entry.later = self._other_text(record, entry, codes, split)
            self.counts.update(["waiting"] if verdict.outcome == Outcome.WAITS else ["imported", "replaced"])
            return [*warnings, _REMARKS[verdict.outcome].format(record.id)]
        self.counts["imported" if is_new or added else "unchanged"] += 1
        self.counts["extended"] += bool(added) and not is_new
        self.counts["unlinkable"] += is_new and not (
            entry.fields["finding_count"] and entry.fields["conclusion_count"]
        )
        return warnings

    def _note_names(self, entry: Entry, names: list[str]) -> None:
        for name in names:
            if (
                name not in self.entries
                and name not in self._by_other_id
                and len(name) <= limits.ID_CHARACTERS
            ):
                self._by_other_id[name] = entry
                entry.other_ids.append(name)

    def _note_answers(self, entry: Entry, answers: list[Answer], added: list[Answer]) -> None:
        if entry.pk:
            again = [(a.annotator, a.task, a.adjudicated) for a in answers if a not in added]
            entry.repeated = [*(entry.repeated or ()), *again]
        for answer in added:
            entry.known[answer.annotator, answer.task, answer.adjudicated] = (answer.state, _value(answer))
            self.origins[answer.annotator] = answer.origin
            if answer.code:
                self.counts["coded"] += 1
                self.counts["repaired"] += answer.repaired
        entry.added += added

    def _other_text(
        self, record: Record, entry: Entry, codes: dict[str, Any], split: Split | None = None
    ) -> OtherText:
        """What the later version does not say again is kept, but for a category that was read from the text."""
        stored = entry.fields
        kept = dict(stored["metadata"])
        if split and kept.get("birads") == birads(stored["text"], split_for(self.study, stored["text"])):
            kept.pop("birads", None)
        given = {key: value for key, value in record.metadata.items() if stored["metadata"].get(key) != value}
        status = {key: value for key, value in given.items() if named_role(key) == "status"}
        return OtherText(
            study=self.study,
            report_id=entry.pk,
            state=OtherText.State.WAITING,
            text=record.text,
            digest=text_digest(record.text),
            date=record.date or stored["date"],
            metadata=_with_birads(kept | given, record.text, split) if split else kept | status,
            marks=_marks(record),
            codes=codes,
        )

    def _patient(self, record: Record) -> str:
        return keyed_hash(self.study.key, record.patient, 32) if record.patient else record.patient_hash

    def _split(self, record: Record) -> Split:
        split = split_of(self.study, record)
        conclusions = sum(sentence.section == CONCLUSION for sentence in split.sentences)
        checks.check_pairs((len(split.sentences) - conclusions) * conclusions)
        return split

    def _new_report(self, record: Record) -> dict[str, Any]:
        split = self._split(record)
        conclusions = sum(sentence.section == CONCLUSION for sentence in split.sentences)
        return {
            "identifier": record.id,
            "label": keyed_hash(self.study.key, record.id, 8),
            "digest": text_digest(record.text),
            "patient": self._patient(record),
            "language": split.language,
            "date": record.date,
            "revision": 1,
            "finding_count": len(split.sentences) - conclusions,
            "conclusion_count": conclusions,
            "metadata": _with_birads(record.metadata, record.text, split),
            "sentences": split.sentences,
            "sections": split.sections,
            "text": record.text,
            "marks": _marks(record),
        }

    def _compare(self, record: Record, stored: dict[str, Any], *, but_status: bool) -> list[str]:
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
        differing = [name for name in differing if not (but_status and named_role(name) == "status")]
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


def _names(record: Record) -> list[str]:
    return [checks.storable(name).strip() for name in (record.id, *record.other_ids)]


def _marks(record: Record) -> dict[str, Any] | None:
    return checks.storable(record.version.to_json()) if record.version else None


def _with_birads(metadata: dict[str, Any], text: str, split: Split) -> dict[str, Any]:
    if "birads" not in map(name_key, metadata) and (category := birads(text, split)):
        return {**metadata, "birads": category}
    return metadata


def _changed_codes(answers: list[Answer], entry: Entry) -> dict[str, Any]:
    """A later version's code takes the place of the one that came with the earlier."""
    return {
        answer.annotator: {name: getattr(answer, name) for name in ("code", "other_codes", "code_as_typed")}
        for answer in answers
        if answer.annotator in entry.as_imported
        and answer.code
        and not answer.adjudicated
        and entry.known[answer.annotator, Task.CODES, False][1] != _value(answer)
    }


def _text_conflict(record: Record, stored: dict[str, Any]) -> str:
    new, old = record.text, stored["text"]
    how = "in its text"
    if new.split() == old.split():
        how = "in its white space only"
    elif len(new) == len(old) and all(a == b or "X" in (a, b) for a, b in zip(new, old, strict=True)):
        how = "only in what is masked"
    cause = (
        f'Conflict: the report "{record.id}" is already there and differs {how}. The stored text was kept.'
    )
    if record.version and record.version.subject:
        return f"{cause} Nothing shows this to be a later version of the same patient's same examination."
    if record.id_is_made_up:
        return f"{cause} Rows with no identifier go by file name and row: if this is a new file, rename it."
    return (
        f"{cause} If this is a later version, it needs a later status, or a later date and the choice to keep the "
        "latest (--repeats latest). Several rows of one report can be joined, once the earlier import is undone "
        "(--repeats join). Otherwise give this one another identifier."
    )
