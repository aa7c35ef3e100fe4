from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def count_skips(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    assignments = apps.get_model("annotator", "Assignment").objects.using(database)
    for queue in apps.get_model("annotator", "Queue").objects.using(database):
        own = assignments.filter(annotator_id=queue.annotator_id, task=queue.task)
        queue.skipped = own.filter(state="skipped").count()
        queue.save(update_fields=["skipped"])


def record_withdrawals(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Where every reader had every report, those that a reader no longer has were taken back."""
    database = schema_editor.connection.alias
    assignments = apps.get_model("annotator", "Assignment").objects.using(database)
    withdrawal = apps.get_model("annotator", "Withdrawal")
    for sample in (
        apps.get_model("annotator", "Sample").objects.using(database).filter(readers_per_report=None)
    ):
        entries = sample.entries.all()
        if sample.task == "links":
            entries = entries.filter(report__finding_count__gt=0, report__conclusion_count__gt=0)
        for reader in set(assignments.filter(sample=sample).values_list("annotator_id", flat=True)):
            held = assignments.filter(annotator_id=reader, task=sample.task).values("report")
            gone = entries.exclude(report__in=held).values_list("report_id", flat=True)
            rows = [
                withdrawal(annotator_id=reader, report_id=pk, task=sample.task, sample=sample) for pk in gone
            ]
            withdrawal.objects.using(database).bulk_create(rows, batch_size=2000, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0002_exposures_and_receipts")]

    operations = [
        migrations.RunPython(count_skips, migrations.RunPython.noop),
        migrations.RunPython(record_withdrawals, migrations.RunPython.noop),
    ]
