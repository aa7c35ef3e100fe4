"""Letting someone get in between two steps of other work."""

from annotator.features.importing.actions import storing


def after_the_first_plan(monkeypatch, act):
    """`act` runs once an import has planned its first batch, and before it writes it."""
    plan, waiting = storing.Plan, [act]

    def planned(*arguments, **options):
        made = plan(*arguments, **options)
        if waiting:
            waiting.pop()()
        return made

    monkeypatch.setattr(storing, "Plan", planned)
