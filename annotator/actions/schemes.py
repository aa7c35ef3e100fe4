"""Replacing a study's code scheme and editing its titles."""

from django.db import transaction

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.studies import store_scheme
from annotator.models import Member, State, Study, Task
from annotator.queries import blinding
from annotator.queries.schemes import scheme_of
from classifier.codes.scheme import Scheme
from classifier.errors import InputError

LONGEST_TITLE = 300


def _latest_scheme(study: Study) -> Scheme:
    """The scheme as stored, which nobody else can change until the transaction ends."""
    hold_study(study)
    return scheme_of(Study.objects.get(pk=study.pk))


@transaction.atomic
def replace_scheme(*, study: Study, scheme: Scheme, actor: Member | None = None) -> None:
    """Codes in use stay in the tree, and keep the site's own titles where the new scheme has none."""
    current = _latest_scheme(study)
    answers = study.annotations.filter(task=Task.CODES).exclude(code="")
    shown = answers.filter(~blinding.suggestions_hidden(Task.CODES), state=State.SUBMITTED)
    if scheme.is_acr == current.is_acr:
        scheme = scheme.with_codes(shown.values_list("code", flat=True).distinct())
        scheme = scheme.with_titles(_own_titles(current, scheme))
    elif answers.exists() or study.versions.filter(task=Task.CODES, number__gt=0).exists():
        had = "ACR codes, so its scheme needs an axis column" if current.is_acr else "codes of a single tree"
        raise InputError(f"This study already has {had}. For another kind of scheme, start a new study.")
    if scheme.to_json() != current.to_json():
        store_scheme(study=study, scheme=scheme)
        codes = sum(len(scheme.nodes(axis)) for axis in scheme.axes)
        record_event(study=study, actor=actor, verb="replaced the code scheme", codes=codes)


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
