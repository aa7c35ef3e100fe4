"""Coders that give a report several codes. An answer is a text that `classifier.codes.code_lists` joins and parts."""
