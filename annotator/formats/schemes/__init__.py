"""A code scheme as people keep it: a sheet of any shape, or the text of a printed copy.

`pages` makes rows of cells from any file, `columns` puts them in reading order, `entries` finds the codes and their
titles, and `index` places them in ACR's two trees, or `tree` in one. `tables.scheme_file` is the door, and reads tidy
tables itself.
"""
