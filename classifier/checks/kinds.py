"""The notes that the completeness check gives, and their kinds."""

from typing import NamedTuple

from classifier.translation import gettext_noop

CRITICAL = "critical"
BIRADS = "birads"
SIDE = "side"
NEGATION = "negation"
LEVEL = "level"
SIZE = "size"
POSITIVE = "positive"
UNSUPPORTED = "unsupported"
MINOR = "minor"
UNCHECKED = "unchecked"

KINDS = {
    CRITICAL: gettext_noop("Critical finding not in the conclusion"),
    BIRADS: gettext_noop("BI-RADS category does not fit"),
    UNCHECKED: gettext_noop("Too long to check in full"),
    SIDE: gettext_noop("Sides differ"),
    NEGATION: gettext_noop("Stated and denied"),
    LEVEL: gettext_noop("Spinal levels differ"),
    SIZE: gettext_noop("Sizes differ"),
    POSITIVE: gettext_noop("Finding not in the conclusion"),
    UNSUPPORTED: gettext_noop("Conclusion with no finding"),
    MINOR: gettext_noop("Minor finding not in the conclusion"),
}
"""Their untranslated titles, most urgent first."""

URGENCY = {
    CRITICAL: 0,
    BIRADS: 0,
    UNCHECKED: 0,
    SIDE: 1,
    NEGATION: 2,
    LEVEL: 3,
    SIZE: 4,
    POSITIVE: 5,
    UNSUPPORTED: 6,
    MINOR: 7,
}
"""These numbers are stored with the notes, so a new kind shares one."""

OMISSIONS = (CRITICAL, POSITIVE, MINOR)


class Note(NamedTuple):
    kind: str
    finding: int | None
    conclusion: int | None
    message: str
    """In English. `messages.translated` words it for a reader."""

    def as_json(self) -> dict[str, str | int | None]:
        return {**self._asdict(), "title": KINDS[self.kind]}
