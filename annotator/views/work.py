"""What the linking and coding pages share: the queue, and finding the answer that a page is for."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse

from annotator.actions.annotations import open_annotation
from annotator.actions.history import log_access
from annotator.actions.queues import top_up, withdraw_unlinkable
from annotator.models import Annotation, Assignment, Member, Reference, Report, State, Task
from annotator.queries import blinding, independence, queues
from annotator.queries.access import READERS
from annotator.queries.adjudication import open_disputes
from annotator.views.base import View, study_view, whole_number

# The name that each task's routes begin with.
ROUTE = {Task.LINKS.value: "link", Task.CODES.value: "code"}


def report_url(member: Member, task: str, report_id: int, *, adjudicating: bool = False) -> str:
    if adjudicating:
        return reverse("adjudicate-report", args=[member.study.slug, task, report_id])
    return reverse(f"{ROUTE[task]}-report", args=[member.study.slug, report_id])


def following_url(member: Member, annotation: Annotation) -> str:
    """Where a reader goes on to. A practice report comes back first, with its reference."""
    task, slug = annotation.task, member.study.slug
    if annotation.adjudicated:
        others = open_disputes(member, task).filter(score__gt=0).exclude(report_id=annotation.report_id)
        passed = Annotation.objects.filter(annotator=member, task=task, adjudicated=True, state=State.SKIPPED)
        report_id = (
            others.exclude(report__in=passed.values("report")).values_list("report_id", flat=True).first()
        )
        if report_id is None:
            return f"{reverse('adjudicate', args=[slug])}?task={task}"
        return report_url(member, task, report_id, adjudicating=True)
    if annotation.practice and annotation.state == State.SUBMITTED:
        return report_url(member, task, annotation.report_id)
    report_id = queues.next_report(member, task, after=annotation.report_id)
    return report_url(member, task, report_id) if report_id else reverse(ROUTE[task], args=[slug])


def standing(annotation: Annotation, assignment: Assignment | None = None) -> str:
    """What the reader should know before working on: where the answer stands, and whether a change will count."""
    if annotation.state == State.SKIPPED:
        return f"You skipped this report: {annotation.skip_reason}."
    submitted = annotation.state == State.SUBMITTED
    sentences = ["You have submitted this report."] if submitted else []
    if not independence.is_revision(annotation, assignment):
        return " ".join([*sentences, "Corrections count at once."]) if submitted else ""
    why = (
        "Its sample is closed"
        if annotation.in_closed_sample
        else "You have been able to see another's answer"
    )
    if (annotation.independent or annotation.standing)["state"] == State.SUBMITTED:
        sentences.append(f"{why}, so corrections are saved but no longer change agreement.")
    else:
        sentences.append(f"{why}, so your answer is saved but will not count towards agreement.")
    return " ".join(sentences)


@dataclass(frozen=True)
class Work:
    """An answer that is open on a page."""

    annotation: Annotation
    # The report may have joined a blind sample since its suggestions were first shown.
    may_suggest: bool = False
    assignment: Assignment | None = None
    # Sent with each save, to say where the reader came from.
    query: str = ""

    @property
    def suggested(self) -> dict[str, Any]:
        return (self.may_suggest and self.annotation.suggested) or {}

    def practice_reference(self) -> Reference | None:
        annotation = self.annotation
        if not annotation.practice or annotation.state != State.SUBMITTED:
            return None
        if blinding.is_veiled(annotation.annotator, annotation.report, annotation.task):
            return None
        return annotation.report.references.filter(task=annotation.task).first()

    def context(self, **config: Any) -> dict[str, Any]:
        """For `work/page.html`. `config` goes to the page's script."""
        annotation, assignment = self.annotation, self.assignment
        member, task, report = annotation.annotator, annotation.task, annotation.report
        log_access(member=member, action="opened", reports=[report])
        home = reverse(ROUTE[task], args=[member.study.slug])
        context: dict[str, Any] = {
            "annotation": annotation,
            "report": report,
            "home": home,
            "standing": standing(annotation, assignment),
            "sample": assignment and assignment.sample,
            "config": {
                "save": reverse("save", args=[member.study.slug, annotation.pk]) + self.query,
                "reader": member.user_id,
                "reopens": bool(assignment or annotation.adjudicated) and not annotation.in_closed_sample,
                "label": report.label,
                "state": annotation.state,
                "revision": annotation.revision,
                **config,
            },
        }
        if not annotation.adjudicated:
            context["may_read_blind"] = (
                assignment and not assignment.sample and blinding.may_read_blind(member)
            )
            context["queue"] = queues.counts(member, task)
            context["stretch"] = queues.stretch(member, task, assignment.position if assignment else 0)
        return context


class NothingToLink(Exception):
    """The report has no findings or no conclusion, which a mending can bring about under a reader's open page."""

    def __init__(self, report: Report) -> None:
        self.report = report


def nothing_to_link(request: HttpRequest, report: Report, onward: str) -> HttpResponse:
    return render(request, "work/nothing_to_link.html", {"report": report, "onward": onward})


def own_work(member: Member, task: str, report_id: int) -> Work:
    assignment = queues.assignment_of(member, task, report_id)
    report = assignment.report if assignment else get_object_or_404(member.study.reports, pk=report_id)
    if task == Task.LINKS and report.why_unlinkable:
        if assignment:
            # Or the queue would lead straight back here.
            withdraw_unlinkable(member=member)
        raise NothingToLink(report)
    if assignment is None and not queues.may_answer_unassigned(member, task, report):
        raise PermissionDenied("This report is not in your queue.")
    allowed = blinding.may_suggest(report, task)
    annotation = open_annotation(
        member=member, report=report, task=task, assignment=assignment, may_suggest=allowed
    )
    if assignment and annotation.sample_id == assignment.sample_id:
        annotation.sample = assignment.sample
    return Work(annotation, allowed, assignment)


@study_view(READERS)
def start(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    top_up(member=member, task=task)
    if report_id := queues.next_report(member, task):
        return redirect(report_url(member, task, report_id))
    other = Task.CODES if task == Task.LINKS else Task.LINKS
    context = {
        "task": task,
        "home": request.path,
        "queue": queues.counts(member, task),
        "other": queues.counts(member, other),
        "other_url": reverse(ROUTE[other], args=[member.study.slug]),
    }
    return render(request, "work/done.html", context)


@study_view(READERS)
def previous(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    current, adjudicating = whole_number(request.GET.get("from")), "adjudicating" in request.GET
    report_id = queues.last_finished(member, task, adjudicating, before=current) or current
    if not report_id:
        return redirect(ROUTE[task], member.study.slug)
    return redirect(report_url(member, task, report_id, adjudicating=adjudicating))


@study_view(READERS)
def more(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    """A further stretch of the queue, ahead of the position `before` or behind the position `after`."""
    earlier = "before" in request.GET
    text = request.GET.get("before" if earlier else "after", "")
    position = whole_number(text.removeprefix("-")) * (-1 if text.startswith("-") else 1)
    if earlier:
        stretch = queues.stretch(member, task, position, before=50, after=0)
    else:
        stretch = queues.stretch(member, task, position + 1, before=0, after=50)
    home = reverse(ROUTE[task], args=[member.study.slug])
    return render(request, "work/_stretch.html", {"stretch": stretch, "home": home})


def task_routes(task: str, page: View) -> list[URLPattern]:
    name, given = ROUTE[task], {"task": task}
    return [
        path(f"{name}/", start, given, name=name),
        path(f"{name}/<int:report_id>/", page, name=f"{name}-report"),
        path(f"{name}/previous/", previous, given, name=f"{name}-previous"),
        path(f"{name}/more/", more, given, name=f"{name}-more"),
    ]
