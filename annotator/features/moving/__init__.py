"""Moving a whole study to another installation, as a study file."""
