"""Giving a report a code of the study's scheme."""

CODES = "codes"
