"""Letting a starter learn from a study's unlabelled reports, and forget them."""

from collections.abc import Collection

from django.db import transaction

from annotator.actions.locks import hold_study
from annotator.models import ModelFile, ModelVersion, Report, Study
from annotator.queries.house_style import house_style_pieces, reports_to_read, texts_read
from annotator.tasks.base import TASKS
from classifier import modelfile


def read_house_style(*, version: ModelVersion) -> None:
    """The starter's stored suggestions are outdated afterwards."""
    reports, file = reports_to_read(version), None
    if reports:
        learned = TASKS[version.task].learner.read_unlabelled(
            version.study, [each.document for each in reports]
        )
        file = modelfile.with_training_texts(learned, (report.digest for report in reports))
    with transaction.atomic():
        hold_study(version.study)
        version.pieces.all().delete()
        none_was_erased = Report.objects.filter(pk__in=[each.pk for each in reports]).count() == len(reports)
        if file and none_was_erased:
            ModelFile.objects.create(version=version, position=0, data=file)
        version.scores = {}
        version.save(update_fields=["scores"])


def forget_texts(*, study: Study, digests: Collection[str]) -> None:
    for piece in house_style_pieces(study):
        read = texts_read(bytes(piece.data))
        if not read or not read.isdisjoint(digests):
            piece.delete()
