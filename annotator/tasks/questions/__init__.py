"""Answering a form of questions about a report."""

QUESTIONS = "questions"
