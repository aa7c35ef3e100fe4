"""Linking a report's finding sentences to its conclusion sentences."""

LINKS = "links"
