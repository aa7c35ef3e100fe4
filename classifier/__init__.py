"""Radloom's text processing, learners and statistics. Nothing here needs Django or a database."""
