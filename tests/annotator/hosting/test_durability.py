from django.db import connection, transaction

from annotator.actions.history import log_access
from annotator.middleware import relax_sync_on_get

FULL = 2


def waits_for_the_disk():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return cursor.execute("PRAGMA synchronous").fetchone()[0] == FULL
        return cursor.execute("SHOW synchronous_commit").fetchone()[0] == "on"


def test_a_save_waits_for_the_disk_even_after_a_page_that_did_not(transactional_db, rf, reader):
    if connection.vendor == "postgresql":
        # The tests' own server may have it off.
        connection.cursor().execute("SET synchronous_commit = on")

    @relax_sync_on_get
    @transaction.atomic
    def view(request):
        log_access(member=reader, action="opened")
        return waits_for_the_disk()

    found = [waits_for_the_disk(), view(rf.get("/")), view(rf.post("/")), waits_for_the_disk()]
    assert found == [True, False, True, True]
