import secrets

from django.db import models

from annotator.models.people import Member
from annotator.tasks.base import TASKS, task_choices

OPENING = ".opening-"
"""How a study's short name begins while its file is being opened. No address can name such a study."""


def task_field() -> "models.CharField[str, str]":
    return models.CharField(max_length=20, choices=task_choices)


def new_key() -> str:
    return secrets.token_hex(16)


def every_task() -> list[str]:
    return list(TASKS)


class Study(models.Model):
    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=200)
    # Blank means that each report's language is detected.
    language = models.CharField(max_length=2, blank=True)
    fictional = models.BooleanField(default=False)
    # Keys the hashes of identifiers and patient numbers. It is in the database so that a backup is whole.
    key = models.CharField(max_length=32, default=new_key, editable=False)
    # Changes whenever the stored scheme does, so that processes can keep the parsed scheme.
    scheme_revision = models.CharField(max_length=32, default=new_key)
    # The study's own section headers: normalised header to section kind.
    headers = models.JSONField(default=dict)
    # The annotator whose answers are the reference. Unset, it is the one named "reference".
    designated = models.ForeignKey("Member", models.SET_NULL, null=True, blank=True, related_name="+")
    # The tasks for which readers work through every report that is in no sample.
    open_tasks = models.JSONField(default=every_task)
    retrain = models.BooleanField(default=True)
    guideline_version = models.PositiveIntegerField(default=1)
    report_count = models.PositiveIntegerField(default=0)
    settings = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.slug

    @property
    def designated_name(self) -> str:
        """No two members of a study have one name."""
        return self.designated.name if self.designated else Member.REFERENCE_NAME


class StoredScheme(models.Model):
    """A study's code scheme. It stands apart because it is large and the study is read on every page."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    data = models.JSONField()


class Guideline(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey("Member", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="one_guideline_per_version")]
