"""Radiology's concepts, their terms in each language, and finding them in a report.

`concepts/` says what the concepts are, region by region, and each language's `terms/` what they are called. All of it
is model-written, and none is clinically validated. docs/lexicon.md describes the files.
"""

# All of it is internal: see "What is public" in docs/python.md.
__all__: list[str] = []
