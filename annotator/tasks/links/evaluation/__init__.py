"""Evaluating link models on a study's own references, after Sevenster et al."""
