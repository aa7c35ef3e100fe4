"""A study's own section headers, and applying them to the reports that it already holds."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction

from annotator.actions.history import record_event
from annotator.actions.locks import hold_study
from annotator.actions.mending import NewSplit, replace_splits
from annotator.features.headers import events
from annotator.features.splits.queries import loss_by, worked_on
from annotator.models import Member, Report, Study
from annotator.queries.splits import Rules, rules_of, split_for, stored_split
from classifier.errors import InputError
from classifier.text import LABEL, SECTION_KINDS, normalise_header, split_report
from classifier.text.headers import ADDENDUM, RECOMMENDATION
from classifier.text.mending import Move

OPTIONAL_KINDS = (RECOMMENDATION, ADDENDUM)
LONGEST_HEADER = 70
WOULD_LOSE = "The new headers would drop links, so it was left. Split automatically shows what they would do."


def _checked(header: str, kind: str) -> str:
    name = normalise_header(header)
    if not name or len(name) > LONGEST_HEADER:
        raise InputError(f"A header needs at least one word, and at most {LONGEST_HEADER} characters.")
    if kind and kind not in (*SECTION_KINDS, LABEL):
        raise InputError(f'"{kind}" is not a type of section. Use one of {", ".join(SECTION_KINDS)}.')
    return name


@transaction.atomic
def set_headers(
    *, study: Study, actor: Member | None, kinds: Mapping[str, str], also_linkable: Collection[str]
) -> bool:
    """Map each header to its kind, or forget it if that is blank. Says whether anything changed."""
    hold_study(study)
    study.refresh_from_db()
    before = rules_of(study)
    wanted = study.headers | {_checked(header, kind): kind for header, kind in kinds.items()}
    study.headers = {name: kind for name, kind in sorted(wanted.items()) if kind}
    study.settings["also_linkable"] = [kind for kind in OPTIONAL_KINDS if kind in also_linkable]
    if rules_of(study) == before:
        return False
    # By these a split that the splitter made is later told from one that was mended or imported.
    earlier = study.settings.get("earlier_rules", [])
    study.settings["earlier_rules"] = [before, *(rules for rules in earlier if rules != before)]
    study.settings["rules_pending"] = study.report_count > 0
    study.save(update_fields=["headers", "settings"])
    record_event(study=study, actor=actor, kind=events.HEADERS_CHANGED, headers=len(study.headers))
    return True


@transaction.atomic
def note_rules_applied(*, study: Study, rules: Rules) -> None:
    hold_study(study)
    study.refresh_from_db()
    if rules_of(study) == rules:
        study.settings["rules_pending"] = False
        study.save(update_fields=["settings"])


def plan_splits(*, study: Study, reports: Sequence[Report]) -> tuple[list[NewSplit], int]:
    """The splits that today's rules change, and how many others stay because the splitter did not make them."""
    changes, kept = [], 0
    for report in reports:
        new = split_for(study, report.text, report.language)
        sentences, sections = stored_split(report.sentences, report.sections)
        if (sentences, sections) == (list(new.sentences), list(new.sections)):
            continue
        affected = False
        for rules in study.settings.get("earlier_rules", []):
            old = split_report(report.text, report.language, **rules)
            if (old.sentences, old.sections) == (new.sentences, new.sections):
                continue
            affected = True
            if sentences == list(old.sentences):
                changes.append(NewSplit(report, new.sentences, new.sections))
                break
        else:
            kept += affected
    return changes, kept


@transaction.atomic
def apply_splits(
    *, study: Study, actor: Member | None, changes: Sequence[NewSplit], answered_too: bool
) -> dict[str, int]:
    """Store planned splits, but not over one mended meanwhile, nor under readers' work unless `answered_too`.

    Even then, one that would drop links is only flagged, for the lead to confirm on the mending page.
    """
    hold_study(study)
    stored = Report.objects.filter(pk__in=[each.report.pk for each in changes])
    revisions = dict(stored.values_list("pk", "revision"))
    current = [each for each in changes if revisions.get(each.report.pk) == each.report.revision]
    answered = set(worked_on(each.report for each in current).values_list("report_id", flat=True))
    wanted, counts = [], {"answered": 0, "flagged": 0}
    for change in current:
        if change.report.pk in answered and not answered_too:
            counts["answered"] += 1
        elif change.report.pk in answered and _would_lose(change, actor):
            change.report.split_flags.get_or_create(
                study=study, reporter=actor, reason=WOULD_LOSE, closed_at=None
            )
            counts["flagged"] += 1
        else:
            wanted.append(change)
    kind = events.HEADERS_APPLIED
    returned = replace_splits(study=study, changes=wanted, actor=actor, kind=kind) if wanted else 0
    return {"changed": len(wanted), "returned": returned, **counts}


def _would_lose(change: NewSplit, actor: Member | None) -> bool:
    report = change.report
    move = Move(report.text, report.document.sentences, change.sentences)
    return bool(loss_by(move, report, change.sentences, actor))
