"""Agreement on a form of questions, and each annotator's accuracy against the reference."""
