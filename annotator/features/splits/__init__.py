"""Mending a report's split by hand."""
