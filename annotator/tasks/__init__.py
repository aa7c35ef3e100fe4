"""The kinds of task that readers do. `base` says what each provides."""
