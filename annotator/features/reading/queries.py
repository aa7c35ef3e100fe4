"""What the page of a stored report needs beside its reading."""

from annotator.models import Member, Report
from annotator.queries import hiding


def assigned_tasks(member: Member, report: Report) -> set[str]:
    assigned = member.assignments.filter(report=report).values_list("task", flat=True)
    return {task for task in assigned if not hiding.closes(member, task)}
