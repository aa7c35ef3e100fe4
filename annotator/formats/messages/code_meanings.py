"""Words for the codes that decide what a finding means, for senders that give a code without its words."""

# SNOMED CT, LOINC's answers and DICOM.
_CODES = {
    "Present": "52101004 410515003 LA9633-4 121053",
    "Absent": "2667000 272519000 410516002 LA9634-2 121054",
    "Detected": "260373001",
    "Not detected": "260415000",
    "Positive": "10828004 LA6576-8",
    "Negative": "260385009 LA6577-6",
    "Yes": "373066001 LA33-6",
    "No": "373067005 LA32-8",
    "Undetermined": "373068000 82334004 121059",
    "Normal": "17621005",
    "Abnormal": "263654008",
    "Left": "7771000",
    "Right": "24028007",
    "Bilateral": "51440002",
    "Mild": "255604002",
    "Moderate": "6736007",
    "Severe": "24484000",
}
_TERMS = {code: words for words, codes in _CODES.items() for code in codes.split()}


def term(code: str) -> str:
    """The code itself, if it is not one of these."""
    return _TERMS.get(code, code)


def is_qualifier(words: str) -> bool:
    return words.capitalize() in _CODES
