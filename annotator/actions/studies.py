"""Creating a study, and changing its settings, scheme and guideline."""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib import resources
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.text import slugify

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.queues import withdraw_open_work
from annotator.actions.references import refresh_study
from annotator.actions.versions import drop_coders
from annotator.models import (
    Guideline,
    Member,
    ModelVersion,
    Role,
    StoredScheme,
    Study,
    Suggestion,
    Task,
    User,
)
from annotator.models.studies import new_key
from annotator.queries import blinding
from annotator.queries.schemes import scheme_of
from classifier.codes.scheme import Scheme
from classifier.errors import InputError
from classifier.text import LANGUAGES

SHORT_NAME = re.compile(r"[A-Za-z0-9_-]{1,60}")
# Some thirty printed pages.
LONGEST_GUIDELINE = 100_000


def _check_language(language: str) -> None:
    if language and language not in LANGUAGES:
        raise InputError(f'The language "{language}" is not known. Use one of {", ".join(LANGUAGES)}.')


def check_slug(slug: str) -> None:
    if not SHORT_NAME.fullmatch(slug):
        raise InputError(f'"{slug}" cannot be a study\'s short name. Use up to 60 letters, digits, - and _.')
    if Study.objects.filter(slug=slug).exists():
        raise InputError(f'There is already a study with the short name "{slug}". Choose another.')


def free_slug(name: str) -> str:
    """A short name, made from `name`, that no study has."""
    stem = slugify(name)[:40].strip("-") or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(
        slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if slug not in taken
    )


@transaction.atomic
def create_study(
    *, slug: str, name: str = "", language: str = "", lead: User | None = None, fictional: bool = False
) -> Study:
    check_slug(slug)
    _check_language(language)
    study = Study.objects.create(slug=slug, name=name or slug, language=language, fictional=fictional)
    text = resources.files("annotator").joinpath("guideline.md").read_text(encoding="utf-8")
    Guideline.objects.create(study=study, version=1, text=text)
    for task in Task.values:
        ModelVersion.objects.create(
            study=study, task=task, number=0, source=ModelVersion.Source.STARTER, in_use=True
        )
    actor = (
        Member.objects.create(study=study, user=lead, name=lead.username, role=Role.LEAD) if lead else None
    )
    record_event(study=study, actor=actor, verb="created the study")
    return study


def refuse_if_fictional(study: Study) -> None:
    """Real reports must not come to stand under the notice that all are fictional."""
    if study.fictional:
        raise InputError(
            f'"{study}" is a demonstration, whose reports are fictional. Give a new name to start your own study.'
        )


def update_study(
    *,
    study: Study,
    actor: Member | None,
    name: str,
    language: str,
    designated: Member | None,
    open_tasks: list[str],
    retrain: bool,
) -> None:
    _check_language(language)
    wanted = {
        "name": name,
        "language": language,
        "designated": designated,
        "open_tasks": open_tasks,
        "retrain": retrain,
    }
    changed = {field: value for field, value in wanted.items() if getattr(study, field) != value}
    if not changed:
        return
    with transaction.atomic():
        hold_study(study)
        for task in set(study.open_tasks) - set(open_tasks):
            withdraw_open_work(study=study, task=task)
        for field, value in changed.items():
            setattr(study, field, value)
        study.save(update_fields=changed)
        shown: dict[str, Any] = {field: str(value) for field, value in changed.items()}
        record_event(study=study, actor=actor, verb="changed the settings", **shown)
    if "designated" in changed:
        refresh_study(study=study)


@transaction.atomic
def store_scheme(*, study: Study, scheme: Scheme) -> None:
    if scheme.is_acr != scheme_of(study).is_acr:
        drop_coders(study=study)
    StoredScheme.objects.update_or_create(study=study, defaults={"data": scheme.to_json()})
    study.scheme_revision = new_key()
    study.save(update_fields=["scheme_revision"])
    # Without labels, suggestions come from the scheme's titles.
    Suggestion.objects.filter(version__study=study, version__task=Task.CODES, version__number=0).delete()


def grow_scheme(*, study: Study, coded: Iterable[tuple[int, str]]) -> list[tuple[str, str]]:
    """Add to the tree the legal whole codes that it lacks. Each comes with the report that was given it.

    A new branch would tell a blind sample's readers what someone chose, so its codes wait until it is over.
    Returns the axis and node of each addition.
    """
    scheme = scheme_of(study)
    reports: defaultdict[str, list[int]] = defaultdict(list)
    for report_id, code in coded:
        reports[code].append(report_id)
    missing = [
        code
        for code in reports
        if code and not all(scheme.has(axis, node) for axis, node in scheme.parts(code).items())
    ]
    if missing:
        blind = set(blinding.withheld_reports(study, Task.CODES))
        missing = [code for code in missing if not blind.issuperset(reports[code])]
    if not missing:
        return []
    with transaction.atomic():
        before = scheme_of(Study.objects.select_for_update(no_key=True).get(pk=study.pk))
        store_scheme(study=study, scheme=(after := before.with_codes(missing)))
    return [(axis, node) for axis in after.axes for node in after.nodes(axis) if not before.has(axis, node)]


@transaction.atomic
def save_guideline(*, study: Study, actor: Member | None, text: str, based_on: int) -> Guideline:
    """Store the next version. `based_on` is the version that was edited."""
    text = text.replace("\r\n", "\n").strip() + "\n"
    if not text.strip():
        raise InputError("The guideline cannot be empty.")
    if len(text) > LONGEST_GUIDELINE:
        raise InputError(
            f"The guideline has {len(text):,} characters, and can have {LONGEST_GUIDELINE:,}. Shorten it."
        )
    hold_study(study)
    current = study.guidelines.latest("version")
    if current.text == text:
        return current
    if current.version != based_on:
        raise InputError(
            f"Version {current.version} was saved while you were editing. Save again to replace it with yours."
        )
    Study.objects.filter(pk=study.pk).update(guideline_version=F("guideline_version") + 1)
    study.guideline_version = current.version + 1
    record_event(study=study, actor=actor, verb="revised the guideline", version=study.guideline_version)
    return Guideline.objects.create(study=study, version=study.guideline_version, text=text, author=actor)
