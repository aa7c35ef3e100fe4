"""The setting by which a study takes several codes a report."""
