"""Making a study from a study file."""
