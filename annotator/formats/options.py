"""What a user can say about the files of an import, and what the readers found out."""

from dataclasses import dataclass, field

from annotator.formats.preview_budget import PreviewBudget
from classifier.errors import InputError
from classifier.text import LANGUAGES

ROLES = {
    "id": "Report identifier",
    "text": "Report text",
    "section": "Section, under this name",
    "history": "Section: history",
    "findings": "Section: findings",
    "conclusion": "Section: conclusion",
    "date": "Date",
    "code": "Code",
    "annotator": "Who gave the code",
    "language": "Language",
    "patient": "Patient number (hashed)",
    "line": "Line number",
    "status": "Status, such as final",
    "metadata": "Keep as metadata",
    "mask": "Keep masked",
    "drop": "Drop",
}
TEXT_ROLES = ("text", "section", "history", "findings", "conclusion")
SINGLE_ROLES = ("id", "date", "code", "annotator", "language", "patient", "line", "status")
DATE_ORDERS = {
    "dmy": "Day first (31/12/2024)",
    "mdy": "Month first (12/31/2024)",
    "ymd": "Year first (24/12/31)",
}
REPEATS = {
    "join": "Join their texts",
    "latest": "Keep the latest, with addenda",
    "first": "Keep the first, reject the others",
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
        choices = [
            *(("column role", role, ROLES) for role in self.columns.values()),
            ("date order", self.date_order, DATE_ORDERS),
            ("language", self.language, LANGUAGES),
            ("way to treat repeats", self.repeats, REPEATS),
        ]
        for what, value, allowed in choices:
            if value and value not in allowed:
                raise InputError(f'"{value}" is not a {what}. Choose one of: {", ".join(allowed)}.')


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
        self.documents += is_document
        if len(self.files) < MOST_FILES and not (is_document and self.documents > MOST_DOCUMENTS):
            self.files[name] = is_document
        else:
            self.has_more_files = True
