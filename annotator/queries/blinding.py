"""What each person may see of suggestions and of other people's answers. The rules stand here and nowhere else.

A report is *veiled* for a member, for one task, when they may not see anything that tells of another's answer
to it: annotations, the reference, events, disputes, or figures computed from them.

- For everyone: a report that a sample has given them and that they have not submitted, and every report of
  an open blind sample in which they read.
- For a lead or adjudicator who `reads_blind`: any other report in their queue that they have not submitted.
- For annotators and viewers: every report of an open blind sample.
- For annotators: any other report in their queue that they have not submitted and, while the task is open,
  any that is still to reach it.
- For annotators too: any report that a person has answered and they have not, since it may yet be given to
  them, unless they read in a closed sample of it. The totals that a lead has frozen are shown all the same.

No suggestion for a report of an open blind sample is shown to anyone. Commands have no member and see all.
A study file has to hold everything, so only a lead from whom no answer is veiled can have one.
"""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.models import (
    Annotation,
    Assignment,
    Member,
    Origin,
    Report,
    Role,
    Sample,
    SampleReport,
    State,
    Study,
    Task,
)
from classifier.folds import text_digest

_COUNTED = [purpose for purpose in Sample.Purpose.values if purpose != Sample.Purpose.PRACTICE]
BY_A_PERSON = Q(annotator__origin=Origin.HUMAN) & ~Q(annotator__name=Member.LEGACY_NAME)


def _open_blind(task: str) -> QuerySet[SampleReport]:
    """Practice hides suggestions from its own readers only, since it goes on to show the reference."""
    return SampleReport.objects.filter(
        sample__task=task, sample__blind=True, sample__closed_at=None, sample__purpose__in=_COUNTED
    )


def _submitted(task: str, report: str) -> QuerySet[Annotation]:
    return Annotation.objects.filter(report=OuterRef(report), task=task, state=State.SUBMITTED)


def veiled(member: Member, task: str, report: str = "report") -> Q:
    """A filter for the rows whose report is veiled. `report` is the path to it: "pk" for reports themselves."""
    condition = being_read(member, task, report)
    if member.role == Role.ANNOTATOR:
        submitted = _submitted(task, report)
        read_and_closed = SampleReport.objects.filter(
            report=OuterRef(report),
            sample__task=task,
            sample__readers=member,
            sample__closed_at__isnull=False,
        )
        condition |= Q(
            Exists(submitted.filter(BY_A_PERSON)),
            ~Exists(submitted.filter(annotator=member)),
            ~Exists(read_and_closed),
        )
    return condition


def being_read(member: Member, task: str, report: str = "report") -> Q:
    """`veiled`, but for the reports that nobody has planned to give the member."""
    own = Assignment.objects.filter(annotator=member, task=task, report=OuterRef(report))
    unfinished = own.exclude(state=State.SUBMITTED)
    blind = _open_blind(task).filter(report=OuterRef(report))
    if member.adjudicates:
        waiting = unfinished.filter(sample__closed_at=None)
        if not member.reads_blind:
            waiting = waiting.filter(sample__isnull=False)
        return Q(Exists(waiting)) | Q(Exists(blind.filter(sample__readers=member)))
    condition = Q(Exists(blind))
    if member.role == Role.ANNOTATOR:
        condition |= Q(Exists(unfinished.filter(sample__closed_at=None)))
        if task in member.study.open_tasks:
            sampled = SampleReport.objects.filter(report=OuterRef(report), sample__task=task)
            condition |= ~Exists(sampled) & ~Exists(_submitted(task, report).filter(annotator=member))
    return condition


def veils(member: Member, assignment: Assignment) -> bool:
    """Whether the assignment alone veils its report for its reader. It saves asking `veiled` in the usual case."""
    sample = assignment.sample
    binding = sample.closed_at is None if sample else member.role == Role.ANNOTATOR or member.reads_blind
    return binding and assignment.state != State.SUBMITTED


def reads_in_open_blind_sample(member: Member) -> bool:
    return member.samples.filter(blind=True, closed_at=None, purpose__in=_COUNTED).exists()


def may_read_blind(member: Member) -> bool:
    """Whether a lead or adjudicator could lose answers of an open task by being able to see a colleague's."""
    if not member.adjudicates or member.reads_blind or not member.study.open_tasks:
        return False
    colleagues = member.study.members.filter(user__isnull=False, retired=False).exclude(role=Role.VIEWER)
    return colleagues.exclude(pk=member.pk).exists()


def unveiled_reports(member: Member | None, task: str, reports: QuerySet[Report]) -> QuerySet[Report]:
    return reports if member is None else reports.filter(~veiled(member, task, "pk"))


def is_veiled(member: Member, report: Report, task: str) -> bool:
    return Report.objects.filter(veiled(member, task, "pk"), pk=report.pk).exists()


def visible_annotations(member: Member | None, annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    """The member's own answers, and others' on reports that are not veiled. Only leads see others' drafts.

    Figures compare answers, so they take `unveiled_reports` instead. A draft and `Annotation.suggested` can
    hold suggestions: pass over those where `suggestions_hidden`.
    """
    if member is None:
        return annotations
    others = Q()
    for task in Task.values:
        others |= Q(task=task) & ~veiled(member, task)
    if not member.is_lead:
        others &= ~Q(state=State.DRAFT)
    return annotations.filter(Q(annotator=member) | others)


def suggestions_hidden(task: str, report: str = "report") -> Q:
    """A filter for the rows on whose report no suggestion may be shown."""
    return Q(Exists(_open_blind(task).filter(report=OuterRef(report))))


def withheld_reports(study: Study, task: str = Task.CODES) -> QuerySet[SampleReport, int]:
    """The keys of the reports of open blind samples, which stored analyses leave out."""
    return _open_blind(task).filter(sample__study=study).values_list("report", flat=True)


def may_suggest(report: Report, task: str) -> bool:
    """Whether a suggestion for this report may be shown."""
    return not _open_blind(task).filter(report=report).exists()


def may_suggest_for_text(member: Member, text: str, task: str) -> bool:
    """Whether pasted text may have suggestions: not if it is a report of an open blind sample of theirs."""
    studies = Member.objects.filter(user=member.user_id).values("study")
    same = Report.objects.filter(study__in=studies, digest=text_digest(text))
    return not same.filter(suggestions_hidden(task, "pk")).exists()
