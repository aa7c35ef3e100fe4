"""The menu of a study, by role. A page belongs to the entry whose route name its own begins with."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import NoReverseMatch, get_script_prefix, reverse

from annotator.queries.access import ADJUDICATORS, ANALYSTS, EVERYONE, LEADS, READERS
from annotator.tasks.base import TASKS

Menu = dict[str, list[tuple[str, str, Collection[str]]]]

BEFORE_THE_TASKS: Menu = {"Overview": [("Overview", "study", EVERYONE)]}
AFTER_THE_TASKS: Menu = {
    "Agreement": [("Agreement", "agreement", EVERYONE), ("Adjudicate", "adjudicate", ADJUDICATORS)],
    "Reports": [
        ("All reports", "reports", EVERYONE),
        ("Read pasted text", "paste", EVERYONE),
        ("Completeness", "completeness", ANALYSTS),
        ("Possibly miscoded", "miscoded", ADJUDICATORS),
        ("Skips and notes", "remarks", ADJUDICATORS),
        ("Flagged splits", "splits", LEADS),
        ("Guideline", "guideline", EVERYONE),
    ],
    "Archive": [
        ("Trends", "trends", ANALYSTS),
        ("Term mining", "mining", ANALYSTS),
        ("Coding", "archive", LEADS),
    ],
    "Models": [
        ("Versions", "models", ANALYSTS),
        ("Link evaluation", "evaluation-links", ANALYSTS),
        ("Code evaluation", "evaluation-codes", ANALYSTS),
        ("Code scheme", "scheme", ANALYSTS),
    ],
    "Manage": [
        ("Import", "import", LEADS),
        ("People", "people", LEADS),
        ("Samples", "samples", LEADS),
        ("Section headers", "headers", LEADS),
        ("Export", "export", LEADS),
        ("Jobs", "jobs", LEADS),
        ("History", "history", LEADS),
        ("Access log", "access", LEADS),
        ("Settings", "settings", LEADS),
    ],
}


def menu() -> Menu:
    of_the_tasks: Menu = {}
    for task in TASKS.values():
        of_the_tasks[str(task.words.verb)] = [(str(task.words.verb), task.route, READERS)]
    return BEFORE_THE_TASKS | of_the_tasks | AFTER_THE_TASKS


class Entry(NamedTuple):
    label: str
    url: str
    current: bool


def _url(route: str, slug: str) -> str:
    try:
        return reverse(route, args=[slug])
    except NoReverseMatch:
        return ""


@lru_cache(maxsize=1024)
def _menus(slug: str, role: str, page: str, script_prefix: str) -> tuple[list[Entry], list[Entry]]:
    top, tabs = [], []
    for label, items in menu().items():
        entries = [
            Entry(name, url, page == route or page.startswith(f"{route}-"))
            for name, route, roles in items
            if role in roles and (url := _url(route, slug))
        ]
        if entries:
            current = any(entry.current for entry in entries)
            top.append(Entry(label, entries[0].url, current))
            if current and len(entries) > 1:
                tabs = entries
    return top, tabs


def context(request: HttpRequest) -> dict[str, Any]:
    """Gives every study page `member`, `study`, `all_tasks` and its menus."""
    member = getattr(request, "member", None)
    if member is None or request.resolver_match is None:
        return {}
    top, tabs = _menus(member.study.slug, member.role, request.resolver_match.url_name, get_script_prefix())
    return {
        "member": member,
        "study": member.study,
        "all_tasks": list(TASKS.values()),
        "menu": top,
        "tabs": tabs,
    }
