"""The product's settings, with a data folder of the test run's own. Of a site's variables, only DATABASE_URL counts."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name.startswith("RADLOOM_") and not _name.startswith(("RADLOOM_TEST_", "RADLOOM_CHROMIUM")):
        del os.environ[_name]
_home = tempfile.mkdtemp(prefix="radloom-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["RADLOOM_HOME"] = _home
os.environ["RADLOOM_PROCESSES"] = "1"

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because an in-memory database does not lock as the real one does.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
else:
    # So that two runs can share a server.
    DATABASES["default"]["TEST"] = {"NAME": f"test_radloom_{os.getpid()}"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client scans all the static files.
WHITENOISE_AUTOREFRESH = True
