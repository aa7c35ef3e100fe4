import pytest
from django.db import connection

from annotator.middleware import relax_sync_on_get

NORMAL, FULL = 1, 2


def safety(request=None):
    return connection.cursor().execute("PRAGMA synchronous").fetchone()[0]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's own settings decide this")
def test_a_save_waits_for_the_disk_even_after_a_page_that_did_not(transactional_db, rf):
    view = relax_sync_on_get(safety)
    assert [safety(), view(rf.get("/")), view(rf.post("/")), safety()] == [FULL, NORMAL, FULL, FULL]
