"""A file gives the same study whether it is uploaded or named to the command."""

import io
from contextlib import suppress
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.jobs.worker import work_off
from annotator.models import Study
from tests.factories import client_of
from tests.shared import shared_file

CASES = Path(__file__).parents[1] / "formats" / "cases"
NO_REPORT = ("dicom-key-object.dcm", "hl7-deleted-kept.hl7")
NEEDS_A_CHOICE = ("two-date-orders", "scheme-whole-acr-codes.csv")


def stored(slug):
    study = Study.objects.get(slug=slug)
    reports = study.reports.order_by("identifier").values(
        "identifier", "text", "date", "metadata", "sentences"
    )
    return list(reports), sorted(study.imports.get().problems.values_list("rejected", "where", "reason"))


def both_ways(lead, path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    client = client_of(lead)
    sent = [SimpleUploadedFile(file.name, file.read_bytes()) for file in files]
    preview = client.post(reverse("import", args=["breast"]), {"files": sent})["Location"]
    client.post(preview, {"start": "1"})
    work_off()
    with suppress(CommandError):
        call_command(
            "import_reports", "other", path, "--drop-identifying", stdout=io.StringIO(), stderr=io.StringIO()
        )
    return stored("breast"), stored("other")


@pytest.mark.parametrize("name", sorted({path.name for path in CASES.iterdir()} - set(NEEDS_A_CHOICE)))
def test_a_small_case(lead, name):
    uploaded, commanded = both_ways(lead, CASES / name)
    assert uploaded == commanded
    assert bool(uploaded[0]) == (name not in NO_REPORT)


@pytest.mark.parametrize("folder", ["cda", "dicom_sr", "fhir", "hl7", "rtf"])
def test_files_of_other_systems(lead, folder):
    uploaded, commanded = both_ways(lead, shared_file(f"formats/{folder}"))
    assert uploaded == commanded
    assert uploaded[0]
