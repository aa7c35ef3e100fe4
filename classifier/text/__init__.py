"""Sections, sentences and words of radiology reports."""

from classifier.languages import LANGUAGES
from classifier.text.birads import birads
from classifier.text.detection import detect_language
from classifier.text.headers import LABEL, SECTION_KINDS, normalise_header
from classifier.text.split import Split, paragraphs, read_document, split_report

__all__ = [
    "LABEL",
    "LANGUAGES",
    "SECTION_KINDS",
    "Split",
    "birads",
    "detect_language",
    "normalise_header",
    "paragraphs",
    "read_document",
    "split_report",
]
