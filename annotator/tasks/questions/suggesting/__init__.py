"""Keeping stored suggestions in step with the form."""
