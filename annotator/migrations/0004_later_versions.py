from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def restart_unfinished_imports(apps: Any, schema_editor: Any) -> None:
    """The readers give their items in another order now. What is stored already is not doubled."""
    apps.get_model("annotator", "Import").objects.filter(state="running").update(position=0)


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0003_count_skips_and_withdrawals"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="grown",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="replaced",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="waiting",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="report",
            name="marks",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="OtherText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("earlier", "Earlier"), ("waiting", "Waiting"), ("declined", "Declined")],
                        max_length=8,
                    ),
                ),
                ("revision", models.PositiveIntegerField(null=True)),
                ("digest", models.CharField(max_length=16)),
                ("date", models.DateField(null=True)),
                ("metadata", models.JSONField(default=dict)),
                ("marks", models.JSONField(null=True)),
                ("codes", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="other_texts",
                        to="annotator.import",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="other_texts",
                        to="annotator.report",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="other_texts",
                        to="annotator.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField(default=list)),
                ("lacks", models.JSONField(default=list)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repeats",
                        to="annotator.import",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repeats",
                        to="annotator.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OtherIdentifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("identifier", models.CharField(max_length=255)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="other_identifiers",
                        to="annotator.report",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="other_identifiers",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "identifier"), name="one_report_per_other_id")
                ],
            },
        ),
        migrations.RunPython(restart_unfinished_imports, migrations.RunPython.noop),
    ]
