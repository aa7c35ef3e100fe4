"""How rows of format 3 become rows of format 4, in a database and in a study file alike. Never edit this."""

from typing import Any

KINDS = {
    "chose": "answer.chosen",
    "submitted": "answer.submitted",
    "adjudicated": "answer.adjudicated",
    "accepted the unanimous answer": "answer.accepted",
    "skipped": "answer.skipped",
    "reopened": "answer.reopened",
    "left a note": "answer.noted",
    "accepted unanimous answers": "unanimous.accepted",
    "created the study": "study.created",
    "changed the settings": "settings.changed",
    "revised the guideline": "guideline.revised",
    "made a sample": "sample.made",
    "set a sample's readers": "sample.readers_set",
    "closed a sample": "sample.closed",
    "removed a sample": "sample.removed",
    "added a person": "person.added",
    "added an existing login": "person.login_added",
    "joined as an administrator": "person.joined",
    "changed a role": "person.role_changed",
    "retired": "person.retired",
    "brought back": "person.brought_back",
    "made a sign-in link": "person.invited",
    "hid others' answers from themselves": "person.blinded",
    "chose to see others' answers again": "person.unblinded",
    "made an API token": "token.made",
    "revoked an API token": "token.revoked",
    "started a job": "job.started",
    "cancelled a job": "job.cancelled",
    "resumed a job": "job.resumed",
    "trained a model": "model.trained",
    "put a model to use": "model.used",
    "imported a model": "model.imported",
    "downloaded a model": "model.downloaded",
    "flagged the split": "split.flagged",
    "left the split as it was": "split.left",
    "mended the split": "split.mended",
    "erased a report": "report.erased",
    "froze the agreement report": "agreement.frozen",
    "linked": "links.linked",
    "unlinked": "links.unlinked",
    "replaced the code scheme": "scheme.replaced",
    "changed a code's title": "scheme.title_changed",
    "coded the archive": "archive.coded",
    "let machine codes stand": "archive.threshold_set",
    "changed the critical terms": "completeness.terms_changed",
    "reviewed a completeness note": "completeness.reviewed",
    "reopened a completeness note": "completeness.reopened",
    "took back a ruling": "ruling.taken_back",
    "changed the section headers": "headers.changed",
    "applied the section headers": "headers.applied",
    "opened the study from a file": "study.opened",
    "imported reports": "import.done",
    "undid an import": "import.undone",
    "took a later version": "text.replaced",
    "went back to the earlier version": "text.restored",
    "kept a withdrawn report": "text.withdrawn_kept",
    "kept the answered text": "text.kept",
}
"""By the English verb that an event had, its kind."""

NO_CODE = ("none", "cannot be coded")
"""What an event about an answer had in place of a blank code."""


def event_detail(kind: str, detail: dict[str, Any]) -> dict[str, Any]:
    if kind.startswith("answer.") and detail.get("code") in NO_CODE:
        return detail | {"code": ""}
    return detail


def earlier_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {"value" if name == "links" else name: value for name, value in fields.items()}
