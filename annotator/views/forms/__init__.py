"""The forms of the core's pages, one file per subject."""
