"""What a study file carries, and a study as such a file."""
