"""Answering a form: what its page shows, and the changes that it sends."""
