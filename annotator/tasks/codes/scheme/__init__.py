"""A study's code scheme: reading, browsing, replacing and growing it."""
