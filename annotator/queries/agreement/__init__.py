"""The agreement report: which answers it rests on, its figures, and the reports behind each."""
