"""The kinds of note that the completeness check gives."""

from classifier.translation import gettext_noop

CRITICAL = "critical"
SIDE = "side"
NEGATION = "negation"
LEVEL = "level"
SIZE = "size"
POSITIVE = "positive"
UNSUPPORTED = "unsupported"
MINOR = "minor"

KINDS = {
    CRITICAL: gettext_noop("Critical finding not in the conclusion"),
    SIDE: gettext_noop("Sides differ"),
    NEGATION: gettext_noop("Stated and denied"),
    LEVEL: gettext_noop("Spinal levels differ"),
    SIZE: gettext_noop("Sizes differ"),
    POSITIVE: gettext_noop("Finding not in the conclusion"),
    UNSUPPORTED: gettext_noop("Conclusion with no finding"),
    MINOR: gettext_noop("Minor finding not in the conclusion"),
}
"""Their untranslated titles, most urgent first."""

URGENCY = {kind: place for place, kind in enumerate(KINDS)}
