"""Scoring the question model on a study's references, question by question."""
