"""Replacing a study's code scheme and editing its titles."""

from django.db import transaction

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.studies import store_scheme
from annotator.actions.versions import drop_coders
from annotator.models import Member, ModelVersion, State, Study, Task
from annotator.models.archive import ArchiveCoding
from annotator.queries import blinding
from annotator.queries.schemes import scheme_of
from classifier.codes.scheme import CODE, Scheme
from classifier.errors import InputError

LONGEST_TITLE = 300
CODERS_DROPPED = (
    "The coders of the earlier scheme were dropped. Suggestions come from the titles until one is trained."
)


def _latest_scheme(study: Study) -> Scheme:
    """The scheme as stored, which nobody else can change until the transaction ends."""
    hold_study(study)
    return scheme_of(Study.objects.get(pk=study.pk))


@transaction.atomic
def replace_scheme(*, study: Study, scheme: Scheme, actor: Member | None = None) -> list[str]:
    """Codes in use stay in the tree, and keep the site's own titles where the new scheme has none.

    Returns what the lead should know besides.
    """
    current = _latest_scheme(study)
    study.refresh_from_db(fields=["scheme_revision", "report_count"])
    answers = study.annotations.filter(task=Task.CODES).exclude(code="").exclude(state=State.DRAFT, version=0)
    shown = answers.filter(~blinding.suggestions_hidden(Task.CODES), state=State.SUBMITTED)
    coders = study.versions.filter(task=Task.CODES).exclude(checksum="")
    had_coders = coders.exists()
    if scheme.is_acr == current.is_acr:
        if not study.report_count and _share_no_code(scheme, current):
            drop_coders(study=study)
        scheme = scheme.with_codes(shown.values_list("code", flat=True).distinct())
        scheme = scheme.with_titles(_own_titles(current, scheme))
    elif answers.exists() or _relies_on_a_coder(study):
        had = "ACR codes, so its scheme needs an axis column" if current.is_acr else "codes of a single tree"
        raise InputError(f"This study already has {had}. For another kind of scheme, start a new study.")
    if scheme.to_json() != current.to_json():
        store_scheme(study=study, scheme=scheme)
        codes = sum(len(scheme.nodes(axis)) for axis in scheme.axes)
        record_event(study=study, actor=actor, verb="replaced the code scheme", codes=codes)
    return [CODERS_DROPPED] if had_coders and not coders.exists() else []


def _share_no_code(one: Scheme, other: Scheme) -> bool:
    return not one.is_acr and not any(other.has(CODE, node) for node in one.nodes(CODE))


def _relies_on_a_coder(study: Study) -> bool:
    """With no answers left, a coder that was trained here has lost its grounds. One that was brought in has not."""
    brought = study.versions.filter(task=Task.CODES, source=ModelVersion.Source.IMPORTED).exclude(checksum="")
    return study.report_count > 0 and (brought.exists() or ArchiveCoding.objects.filter(study=study).exists())


def _own_titles(current: Scheme, new: Scheme) -> dict[tuple[str, str], str]:
    outline = Scheme.acr()
    return {
        (axis, node): title
        for axis in new.axes
        for node in new.nodes(axis)
        if not new.title(axis, node)
        and (title := current.title(axis, node))
        and not (new.is_acr and title == outline.title(axis, node))
    }


@transaction.atomic
def set_title(*, study: Study, axis: str, node: str, title: str, actor: Member | None = None) -> None:
    if len(title) > LONGEST_TITLE:
        raise InputError(f"A title can have up to {LONGEST_TITLE} characters. Shorten it.")
    current = _latest_scheme(study)
    scheme = current.with_title(axis, node, title)
    before, after = current.title(axis, node), scheme.title(axis, node)
    if before != after:
        store_scheme(study=study, scheme=scheme)
        detail = {"axis": axis, "code": node, "before": before, "after": after}
        record_event(study=study, actor=actor, verb="changed a code's title", report=None, **detail)
