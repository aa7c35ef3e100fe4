"""What a user can say about the files of an import, and what the readers found out."""

from collections.abc import Collection
from dataclasses import dataclass, field

from annotator.formats.preview_budget import PreviewBudget
from classifier.errors import InputError
from classifier.text import LANGUAGES
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# The labels of these choices are translated where they are shown.
ROLES = {
    "id": gettext_noop("Report identifier"),
    "text": gettext_noop("Report text"),
    "section": gettext_noop("Section, under this name"),
    "history": gettext_noop("Section: history"),
    "findings": gettext_noop("Section: findings"),
    "conclusion": gettext_noop("Section: conclusion"),
    "date": gettext_noop("Date"),
    "code": gettext_noop("Code"),
    "annotator": gettext_noop("Who gave the code"),
    "language": gettext_noop("Language"),
    "patient": gettext_noop("Patient number (hashed)"),
    "line": gettext_noop("Line number"),
    "status": gettext_noop("Status, such as final"),
    "metadata": gettext_noop("Keep as metadata"),
    "mask": gettext_noop("Keep masked"),
    "drop": gettext_noop("Drop"),
}
TEXT_ROLES = ("text", "section", "history", "findings", "conclusion")
SINGLE_ROLES = ("id", "date", "code", "annotator", "language", "patient", "line", "status")
DATE_ORDERS = {
    "dmy": gettext_noop("Day first (31/12/2024)"),
    "mdy": gettext_noop("Month first (12/31/2024)"),
    "ymd": gettext_noop("Year first (24/12/31)"),
}
REPEATS = {
    "join": gettext_noop("Join their texts"),
    "latest": gettext_noop("Keep the latest, with addenda"),
    "first": gettext_noop("Keep the first, reject the others"),
}
# How many files a preview offers to leave out.
MOST_FILES = 60
MOST_DOCUMENTS = 10


class Question(InputError):
    """The file is ambiguous until the user sets an option."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class Options:
    columns: dict[str, str] = field(default_factory=dict)
    """A role for a column's name. Other columns' roles are guessed."""
    encoding: str = ""
    date_order: str = ""
    language: str = ""
    """For records that do not state their own."""
    repeats: str = ""
    """What to do with rows that share an identifier. By default a different text is a conflict."""
    drop_identifying: bool = False
    mask_text: bool = False
    left_out: list[str] = field(default_factory=list)
    """Files to pass over, by their names within their folder or zip."""
    index: str = ""
    """A table among the files that has a row for each document, with its date, identifier and so on."""
    replace_answered: bool = False
    """Whether a later version replaces a text that people have answered, without waiting for a lead."""

    def __post_init__(self) -> None:
        for role in self.columns.values():
            _check_choice(role, ROLES, _('"{value}" is not a column role. Choose one of: {choices}.'))
        _check_choice(
            self.date_order, DATE_ORDERS, _('"{value}" is not a date order. Choose one of: {choices}.')
        )
        _check_choice(self.language, LANGUAGES, _('"{value}" is not a language. Choose one of: {choices}.'))
        _check_choice(
            self.repeats, REPEATS, _('"{value}" is not a way to treat repeats. Choose one of: {choices}.')
        )


def _check_choice(value: str, choices: Collection[str], refusal: str) -> None:
    if value and value not in choices:
        raise InputError(refusal.format(value=value, choices=", ".join(choices)))


@dataclass
class Column:
    name: str
    role: str
    example: str = ""
    identifying: bool = False


@dataclass
class Reading:
    """One pass over an import's files: its options, and what a preview shows of them."""

    options: Options = field(default_factory=Options)
    key: str = ""
    """Keys the hashes of masked columns."""
    columns: dict[str, Column] = field(default_factory=dict)
    formats: set[str] = field(default_factory=set)
    encodings: set[str] = field(default_factory=set)
    share: float = 0.0
    """About how much has been read, from 0 to 1."""
    one_file: bool = False
    budget: PreviewBudget | None = None
    """Set where only the files' starts are wanted."""
    files: dict[str, bool] = field(default_factory=dict)
    """Whether each is a document, for the first of the files. Of documents only a few are listed."""
    has_more_files: bool = False
    documents: int = 0

    def note_file(self, name: str, *, is_document: bool) -> None:
        if is_document:
            self.documents += 1
        is_one_document_more = is_document and self.documents > MOST_DOCUMENTS
        if len(self.files) < MOST_FILES and not is_one_document_more:
            self.files[name] = is_document
        else:
            self.has_more_files = True
