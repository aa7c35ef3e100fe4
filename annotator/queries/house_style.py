"""What a starter has learned from a study's unlabelled reports.

It is the one piece of the starter version's file. It is derived from the reports, so it can be dropped at any time.
"""

from django.db.models import Min, QuerySet

from annotator.models import ModelFile, ModelVersion, Report, Study
from annotator.tasks.base import TASKS
from classifier import modelfile
from classifier.errors import BadModelFile


def house_style_pieces(study: Study) -> QuerySet[ModelFile]:
    return ModelFile.objects.filter(version__study=study, version__number=0)


def house_style_file(study: Study, task: str) -> bytes | None:
    piece = house_style_pieces(study).filter(version__task=task).first()
    return bytes(piece.data) if piece else None


def texts_read(file: bytes | None) -> frozenset[str]:
    """Their digests. A damaged file has none, and so is made again."""
    try:
        return modelfile.training_texts(file) if file else frozenset()
    except BadModelFile:
        return frozenset()


def number_to_read(version: ModelVersion) -> int:
    sizes = TASKS[version.task].learner.unlabelled_sizes
    if not sizes or not version.is_starter:
        return 0
    texts = _eligible(version).values("digest").distinct()[: max(sizes)].count()
    return max((size for size in sizes if size <= texts), default=0)


def has_reading_to_do(version: ModelVersion) -> bool:
    if not version.is_starter:
        return False
    return number_to_read(version) != len(texts_read(house_style_file(version.study, version.task)))


def reports_to_read(version: ModelVersion) -> list[Report]:
    """One of each text. Going by digest draws evenly from all imports, and alike on any server."""
    firsts = _eligible(version).values("digest").annotate(first=Min("pk")).order_by("digest")
    ids = [row["first"] for row in firsts[: number_to_read(version)]]
    return list(Report.objects.filter(pk__in=ids).defer("metadata", "sections").order_by("digest"))


def _eligible(version: ModelVersion) -> QuerySet[Report]:
    return version.study.reports.filter(TASKS[version.task].eligible)
