"""For a site that prefers a WSGI server of its own to `radloom serve`. It needs `radloom worker` beside it."""

import os

from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()

from annotator.hosting.database import prepare_database  # noqa: E402

prepare_database()
connection.close()
