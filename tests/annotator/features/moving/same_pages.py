"""Moving a study as its lead would, and comparing what people are shown."""

import re

from django.utils.html import strip_tags

from annotator.actions import people
from annotator.models import Study
from tests.annotator.features.moving.test_moving import download, upload
from tests.factories import client_of

READER = "/ /link/ /code/ /answer/"
LEAD = """/ /reports/ /guideline/ /samples/ /adjudicate/ /scheme/ /miscoded/ /splits/ /models/ /archive/ /form/
    /agreement/?task=questions /adjudicate/?task=questions
    /agreement/?task=links /agreement/?task=codes /export/file/?file=jsonl /export/file/?file=reports.csv"""


def _shown(study, name, paths):
    client, pages = client_of(study.members.get(name=name)), {}
    for path in paths.split():
        reply = client.get(f"/s/{study.slug}{path}", follow=True)
        assert reply.status_code == 200, path
        # Scripts hold addresses, and those hold this database's keys.
        page = re.sub(r"<script.*?</script>", "", b"".join(reply).decode(), flags=re.S)
        pages[name, path] = strip_tags(page).split()
    return pages


def pages_before_and_after_a_move(lead, reader):
    study, content = lead.study, b"".join(download(lead))
    before = _shown(study, lead.name, LEAD) | _shown(study, reader.name, READER)
    Study.objects.filter(pk=study.pk).update(name="Left behind")
    page = upload(lead, content)
    copy = page.context["study"]
    for person in page.context["awaiting"]:
        people.add_person(study=copy, name=person.name, role=person.role)
    return before, _shown(copy, lead.name, LEAD) | _shown(copy, reader.name, READER)
