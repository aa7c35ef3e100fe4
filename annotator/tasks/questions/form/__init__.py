"""A study's form: reading it, and editing it."""
