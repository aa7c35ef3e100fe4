"""Both coders' cross-validated scores, in the tables of Baccianella et al."""
