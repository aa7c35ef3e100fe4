"""Coding an archive by machine, with review and audit."""
