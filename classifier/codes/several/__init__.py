"""Coders that give a report several codes. An answer is a text that `classifier.code_lists` joins and parts."""
