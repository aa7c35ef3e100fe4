"""Opening a study file."""
