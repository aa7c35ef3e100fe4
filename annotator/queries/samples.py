"""A study's samples and their entries."""

from django.db.models import QuerySet

from annotator.models import Sample, SampleReport, Study


def samples_of(study: Study) -> QuerySet[Sample]:
    """Oldest first."""
    return study.samples.order_by("pk")


def has_open_sample(study: Study) -> bool:
    return study.samples.filter(closed_at=None).exists()


def labelled_entries(sample: Sample) -> QuerySet[SampleReport, tuple[int, str]]:
    """Each report's key and label."""
    return sample.entries.order_by("pk").values_list("report_id", "report__label")


def has_work_waiting(sample: Sample) -> bool:
    return sample.assignments.filter(finished=False).exists()
