"""Model versions, their files, and the references that they learn from."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotator.models import ModelFile, ModelVersion, Reference, Report, SampleReport, Study, Task
from annotator.models.reports import LINKABLE
from annotator.queries.schemes import scheme_of
from classifier import codes, links, modelfile
from classifier.codes.scheme import too_short
from classifier.document import Document
from classifier.errors import BadModelFile, InputError
from classifier.folds import group_reports


class OpenModel(NamedTuple):
    """A link model or a coder, with the digests of the texts that trained it."""

    model: Any
    trained_on: frozenset[str]


def version_in_use(study: Study, task: str) -> ModelVersion:
    return study.versions.get(task=task, in_use=True)


def model_bytes(version: ModelVersion) -> bytes:
    if version.is_starter and version.task == Task.LINKS:
        return links.starter_bytes()
    if not version.checksum:
        raise InputError(f"There is no file for {version}.")
    pieces = ModelFile.objects.filter(version=version).order_by("position")
    return b"".join(pieces.values_list("data", flat=True))


def checked_bytes(version: ModelVersion) -> bytes:
    """The file of a version that is not a starter, if it is still what was stored."""
    data = model_bytes(version)
    if hashlib.sha256(data).hexdigest() != version.checksum:
        raise _damaged(version)
    return data


def _damaged(version: ModelVersion) -> BadModelFile:
    return BadModelFile(
        f"The stored file of {version} is damaged. Under Models, a lead can use another version or import the "
        "file again."
    )


def read_model(task: str, data: bytes) -> OpenModel:
    model = links.load_model(data) if task == Task.LINKS else codes.load_coder(data)
    return OpenModel(model, modelfile.training_texts(data))


def open_model(version: ModelVersion) -> OpenModel:
    """The model of `version`, loaded once per process."""
    if version.is_starter:
        return (
            _starter()
            if version.task == Task.LINKS
            else _title_coder(version.study, version.study.scheme_revision)
        )
    if not version.checksum:
        raise InputError(f"The file of {version} has been dropped to save space. Use a later version.")
    return _stored(version, version.checksum)


@lru_cache(maxsize=1)
def _starter() -> OpenModel:
    return read_model(Task.LINKS, links.starter_bytes())


@lru_cache(maxsize=8)
def _title_coder(study: Study, scheme_revision: str) -> OpenModel:
    return OpenModel(codes.title_coder(scheme_of(study)), frozenset())


@lru_cache(maxsize=6)
def _stored(version: ModelVersion, checksum: str) -> OpenModel:
    try:
        return read_model(version.task, checked_bytes(version))
    except BadModelFile as error:
        raise _damaged(version) from error


@dataclass(frozen=True)
class Examples:
    """Reports with their references, in step."""

    task: str
    reports: list[Report]
    references: list[Reference]

    def __len__(self) -> int:
        return len(self.reports)

    @property
    def documents(self) -> list[Document]:
        return [report.document for report in self.reports]

    @property
    def labels(self) -> list[Any]:
        """A set of links, or a whole code, for each report."""
        return [each.link_set if self.task == Task.LINKS else each.code for each in self.references]

    @property
    def groups(self) -> np.ndarray:
        return group_reports(
            [report.digest for report in self.reports], [each.patient for each in self.reports]
        )


def learnable_references(study: Study, task: str) -> QuerySet[Reference]:
    references = study.references.filter(task=task)
    if task == Task.CODES:
        return references.exclude(code="")
    return references.filter(report__in=study.reports.filter(LINKABLE))


def examples(study: Study, task: str, *, held_out: bool = False) -> Examples:
    """The references that a model can learn from.

    Unless `held_out`, that is without the reports of held-out samples, their patients' other reports and
    reports of the same text. A report of four words or fewer teaches nothing about codes.
    """
    kept_back = SampleReport.objects.filter(sample__study=study, sample__task=task, sample__held_out=True)
    rows = [] if held_out else list(kept_back.values_list("report__digest", "report__patient"))
    digests, patients = {digest for digest, _ in rows}, {patient for _, patient in rows if patient}
    references = learnable_references(study, task).select_related("report").defer("report__sections")
    usable = [
        reference
        for reference in references.order_by("report_id").iterator()
        if reference.report.digest not in digests
        and reference.report.patient not in patients
        and not (task == Task.CODES and too_short(reference.report.text))
    ]
    return Examples(task, [reference.report for reference in usable], usable)
