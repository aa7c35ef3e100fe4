"""Trends in the answers to a study's questions."""
