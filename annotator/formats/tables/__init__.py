"""Tables and records, read and written: CSV, workbooks, JSON, scheme files and the study file."""
