"""Events had English verbs, and the copy of a mended answer had its value under "links"."""

from typing import Any

from django.db import migrations
from django.db.models import Case, Value, When

from annotator.migrations import _format_4


def name_kinds(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("annotator", "Event").objects.using(schema_editor.connection.alias)
    kinds = Case(*(When(kind=verb, then=Value(kind)) for verb, kind in _format_4.KINDS.items()))
    events.filter(kind__in=list(_format_4.KINDS)).update(kind=kinds)
    for words in _format_4.NO_CODE:
        for pk, kind, detail in list(events.filter(detail__code=words).values_list("pk", "kind", "detail")):
            events.filter(pk=pk).update(detail=_format_4.event_detail(kind, detail))


def rename_earlier_links(apps: Any, schema_editor: Any) -> None:
    answers = apps.get_model("annotator", "EarlierAnswer").objects.using(schema_editor.connection.alias)
    for pk, fields in list(answers.values_list("pk", "fields")):
        answers.filter(pk=pk).update(fields=_format_4.earlier_fields(fields))


class Migration(migrations.Migration):
    dependencies = [("annotator", "0005_any_task")]

    operations = [migrations.RunPython(name_kinds), migrations.RunPython(rename_earlier_links)]
