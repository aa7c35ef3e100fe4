"""Importing reports and answers, later versions of a report, and undoing an import."""
