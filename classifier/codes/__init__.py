"""Code schemes, the learners that code reports under them, and quantification."""
