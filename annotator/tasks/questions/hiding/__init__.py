"""Choosing what is hidden from those who answer. The rules are in `annotator.queries.hiding`."""
