"""Looking terms up in the lexicon, and adding a hospital's own."""
