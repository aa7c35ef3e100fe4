"""Radloom's text processing, learners and statistics. Nothing here needs Django or a database.

The packages are imported only on request (`from classifier import links`): every command imports this file.
"""

from classifier.document import Document, Link, Sentence
from classifier.errors import BadModelFile, InputError, TooLittleData

__all__ = [
    "BadModelFile",
    "Document",
    "InputError",
    "Link",
    "Sentence",
    "TooLittleData",
    "agreement",
    "checks",
    "codes",
    "languages",
    "links",
    "questions",
    "text",
]
