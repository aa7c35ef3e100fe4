"""The default method's features of before the lexicon, by which stored models of formats 1 and 2 still read.

Each such model carries its thesaurus. Nothing is trained on these features any more, and they must not change.
"""
