"""Running an installation: its settings, database, backups, logs and processes."""
