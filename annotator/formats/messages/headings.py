"""The standard codes of a report's sections, and headers for them that the splitter knows."""

from annotator.formats.sections import opening_kind
from classifier.caches import remember_text
from classifier.document import FINDINGS, Section

# LOINC codes of DICOM PS3.20, CID 7001 and CID 7002, with the DICOM codes that came before them.
_CODES = {
    "HISTORY": "11329-0 121060 10164-2 11348-0 55752-0 55108-5 121110",
    "INDICATION": "18785-6 121109 59768-2 42349-1 29299-5 55115-0 121062",
    "TECHNIQUE": "55111-9 121064 121065 29554-3 29549-3",
    "RADIATION DOSE": "73569-6 113923 113921",
    "COMPARISON": "18834-2 121068 121069 55114-3 121066",
    "FINDINGS": "59776-5 18782-3 121070",
    "IMPRESSION": "19005-8 121072 121073",
    "CONCLUSION": "55110-1 121076 121077 55112-7 121111",
    "RECOMMENDATION": "18783-1 121074 121075",
    "ADDENDUM": "55107-7 121078",
    "COMMUNICATION": "73568-8",
}
_HEADERS = {code: header for header, codes in _CODES.items() for code in codes.split()}


def has_header(section: Section) -> bool:
    return section.body > section.start


def standard_header(code: str) -> str:
    """The header for a LOINC or DICOM code, or "" if the code names no section."""
    return _HEADERS.get(code.strip(), "")


@remember_text(100_000)
def header_kind(header: str) -> str:
    """The kind of section that these words open, or "" if the splitter does not know them."""
    header = header.strip(": ")
    if not header or len(header) > 70 or ":" in header:
        return ""
    # "Impression. See below" opens a section too, but is more than a header.
    return "" if ". " in header and opening_kind(header) else opening_kind(f"{header}: A.")


def section_header(name: str, code: str = "") -> str:
    """The sender's own name for a section if the splitter reads it as the code means it, else the code's."""
    standard, kind = standard_header(code), header_kind(name)
    if kind and (not standard or kind == header_kind(standard)):
        return name.strip(": ")
    return standard


def headed(header: str, text: str, gap: str = "\n") -> str:
    """The text under the header, unless it brings one of that kind. Findings may open with any."""
    if not header or not text:
        return text
    opens, kind = opening_kind(text), header_kind(header)
    if opens and kind in (opens, FINDINGS):
        return text
    return f"{header}:{gap}{text}"
