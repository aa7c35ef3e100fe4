"""What is measured, and how fast each may grow.

Three lists name sizes. With any other size, the cost should stay the same.

| `needs`         | The work goes with these: `reports` in proportion, `readers^2` by the square |
| `searches`      | Only the database goes through these, to count, sort or find |
| `asks_for_each` | A page's queries go with these, by the row or by the batch. A job's go with its `needs` |
"""

from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction
from django.utils.html import strip_tags

from annotator.jobs.run import run_now
from annotator.jobs.worker import work_one
from annotator.models import Job as StoredJob
from annotator.presentation.scripts import scripts_edition
from tests.annotator.routes import all_routes, url_of


class Page(NamedTuple):
    address: str
    """A route's name, and perhaps a query, whose fields in braces `prepared` fills."""
    needs: str = ""
    who: str = "lead"
    values: Callable = lambda world: {}
    """For the address, in place of the world's."""
    sends: Callable | None = None
    """Gives a form to post. What that changes is taken back."""
    method: str = ""
    """With this, what it sends is JSON."""

    searches: str = ""
    asks_for_each: str = ""

    repeatable = True

    @property
    def route(self):
        return self.address.partition("?")[0]

    @property
    def name(self):
        return f"{self.method or 'POST'} {self.address}" if self.sends else self.address

    def prepared(self, world):
        _route, _, query = self.address.partition("?")
        task = next((part[5:] for part in query.split("&") if part.startswith("task=")), "links")
        values = world.values | {"task": task} | self.values(world)
        query = query.format(
            deepest=world.in_use[-1],
            parent=world.rows[-1]["parent"],
            question=world.question,
            scripts=scripts_edition(),
        )
        url = f"{url_of(self.route, all_routes()[self.route], values)}?{query}"
        client, sent = world.clients[self.who], self.sends and self.sends(world)

        def get():
            _read(client.get(url, follow=True), url)

        def send():
            for value in sent.values():
                if hasattr(value, "seek"):
                    value.seek(0)
            with transaction.atomic():
                if self.method:
                    _read(getattr(client, self.method.lower())(url, sent, "application/json"), url)
                else:
                    _read(client.post(url, sent), url)
                transaction.set_rollback(True)

        return send if self.sends else get


def _read(response, url):
    body = b"".join(response)
    if response.status_code >= 400:
        raise RuntimeError(f"{url} answers {response.status_code}: {_words(body)[-300:]}")


def _words(body):
    return " ".join(strip_tags(body.decode(errors="replace")).split())


class Job(NamedTuple):
    kind: str
    needs: str
    arguments: dict = {}
    queue: Callable | None = None
    """Queues it as its page does, where it needs more than `arguments`."""
    searches: str = ""

    repeatable = False

    @property
    def name(self):
        return " ".join([self.kind, *(value for value in self.arguments.values() if isinstance(value, str))])

    def prepared(self, world):
        world.study.refresh_from_db()
        if not self.queue:
            return lambda: run_now(
                study=world.study, kind=self.kind, title=self.kind, arguments=self.arguments
            )
        self.queue(world)
        queued = StoredJob.objects.get(kind=self.kind, state=StoredJob.State.QUEUED)
        StoredJob.objects.filter(state=StoredJob.State.QUEUED).exclude(pk=queued.pk).delete()

        def work():
            work_one()
            if failed := StoredJob.objects.filter(pk=queued.pk, state=StoredJob.State.FAILED).first():
                raise RuntimeError(f"{self.kind}: {failed.error}")

        return work
