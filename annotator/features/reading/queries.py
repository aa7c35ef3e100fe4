"""What the page of a stored report needs beside its reading."""

from annotator.models import Member, Report


def assigned_tasks(member: Member, report: Report) -> set[str]:
    return set(member.assignments.filter(report=report).values_list("task", flat=True))
