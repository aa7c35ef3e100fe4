"""Fills an empty PostgreSQL database as the release that wrote a backup had it.

python -m tests.operating.old_database BACKUP

Restoring would not do, since it upgrades the backup before it copies the rows.
"""

import os
import sys
from pathlib import Path
from unittest import mock

import django
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader


def fill_from(path):
    from annotator.hosting import backups

    database = connections["default"]
    with backups._opened(path) as file:
        loader = MigrationLoader(file)
        applied = list(loader.applied_migrations)
        last_of_each_app = {app: (app, name) for app, name in sorted(applied)}
        MigrationExecutor(database).migrate(list(last_of_each_app.values()))
        with mock.patch.object(backups, "apps", loader.project_state(applied).apps):
            backups._copy_tables(file, database)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    fill_from(Path(sys.argv[1]))
