"""What is sent to the database. Django's own log of queries lacks the text of a prepared statement."""

from contextlib import contextmanager

from django.db import connection


@contextmanager
def statements():
    """Gives a list that fills with each statement, followed by its values."""
    sent = []

    def note(execute, sql, values, many, context):
        sent.append(f"{sql} {values}")
        return execute(sql, values, many, context)

    with connection.execute_wrapper(note):
        yield sent
