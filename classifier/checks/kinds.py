"""The kinds of note that the completeness check gives."""

CRITICAL = "critical"
SIDE = "side"
NEGATION = "negation"
LEVEL = "level"
SIZE = "size"
POSITIVE = "positive"
UNSUPPORTED = "unsupported"
MINOR = "minor"

KINDS = {
    CRITICAL: "Critical finding not in the conclusion",
    SIDE: "Sides differ",
    NEGATION: "Stated and denied",
    LEVEL: "Spinal levels differ",
    SIZE: "Sizes differ",
    POSITIVE: "Finding not in the conclusion",
    UNSUPPORTED: "Conclusion with no finding",
    MINOR: "Minor finding not in the conclusion",
}
"""Their titles, most urgent first."""

URGENCY = {kind: place for place, kind in enumerate(KINDS)}
