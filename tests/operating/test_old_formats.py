"""What earlier versions wrote, from tests/fixtures. A change that breaks these breaks someone's study."""

import json
import lzma
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from classifier import codes, links, questions
from classifier.document import Document, Sentence
from tests.operating.site import ROOT

FORMATS = sorted((ROOT / "tests/fixtures").glob("format-*"))
every_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def unpack(folder, name, target):
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(lzma.decompress((folder / f"{name}.xz").read_bytes()))
    return target


def work(records):
    return [[record[key] for key in ("id", "text", "date", "sentences", "annotations")] for record in records]


AFTER_AN_UPGRADE = """
import json
from annotator.discovery import modules_named
from annotator.events import KINDS
from annotator.jobs.kinds import kinds
from annotator.jobs.worker import work_off
from annotator.models import Event, Job, Member
from annotator.presentation.events import in_words
from annotator.queries.history import study_events
modules_named("events")
events = study_events(Member.objects.filter(role="lead").first(), with_answers=True)
print(json.dumps({
    "jobs run": work_off(),
    "job states": sorted(set(Job.objects.values_list("state", flat=True))),
    "unknown jobs": sorted(set(Job.objects.values_list("kind", flat=True)) - set(kinds())),
    "unknown events": sorted(set(Event.objects.values_list("kind", flat=True)) - set(KINDS)),
    "sentences": sorted({in_words(each.kind, each.detail, each.task).sentence for each in events}),
}))
"""


def assert_has_all_the_work(site, folder):
    lines = unpack(folder, "export.jsonl", site.folder / "expected").read_bytes().splitlines()
    assert len(lines) >= 60
    assert work(site.export("demo")) == work(map(json.loads, lines))


def site_left_by_an_old_release(new_site, backup):
    """Its database is as the backup's release had it, and no later migration has run."""
    site = new_site()
    site.home.mkdir(exist_ok=True)
    if "DATABASE_URL" not in site.variables:
        shutil.copy(backup, site.home / "radloom.sqlite3")
        return site
    command = [sys.executable, "-m", "tests.operating.old_database", backup]
    subprocess.run(command, env=site.variables, cwd=ROOT, check=True)
    return site


@pytest.mark.slow
@every_format
def test_an_old_database_opens_with_all_its_work(folder, new_site, tmp_path):
    site = site_left_by_an_old_release(new_site, unpack(folder, "backup", tmp_path / "backup"))
    assert_has_all_the_work(site, folder)


@pytest.mark.slow
@every_format
def test_an_old_backup_restores_with_all_its_work(folder, new_site, migrated):
    site = new_site(like=migrated)
    site.run("restore", unpack(folder, "backup", site.folder / "backup"))
    assert_has_all_the_work(site, folder)


@pytest.mark.slow
@every_format
def test_an_old_export_imports_with_all_its_work(folder, new_site, migrated):
    site = new_site(like=migrated)
    site.run("import_reports", "demo", unpack(folder, "export.jsonl", site.folder / "export.jsonl"))
    assert_has_all_the_work(site, folder)


@pytest.mark.one_database
@every_format
@pytest.mark.parametrize("method", ["default", "paper"])
def test_an_old_model_gives_the_answers_that_it_gave(folder, method):
    expected = json.loads((folder / "answers.json").read_text(encoding="utf-8"))
    report = Document(expected["text"], tuple(Sentence(*each) for each in expected["sentences"]))
    found = links.load_model((folder / f"links-{method}.npz").read_bytes()).probabilities([report])[0]
    assert [found[pair] for pair in report.pairs] == pytest.approx(expected[f"links-{method}"], abs=1e-4)
    suggestion = codes.load_coder((folder / f"codes-{method}.npz").read_bytes()).suggest([report])[0]
    assert [suggestion.code, suggestion.confidence] == pytest.approx(expected[f"codes-{method}"], abs=1e-4)


@pytest.mark.one_database
@pytest.mark.parametrize("folder", FORMATS[4:], ids=lambda folder: folder.name)
def test_old_models_of_questions_and_several_codes_answer_as_they_did(folder):
    expected = json.loads((folder / "answers.json").read_text(encoding="utf-8"))
    report = Document(expected["text"], tuple(Sentence(*each) for each in expected["sentences"]))
    coded = codes.load_model((folder / "codes-several.npz").read_bytes()).suggest([report])[0]
    assert [coded.code, coded.confidence] == pytest.approx(expected["codes-several"], abs=1e-4)
    found = questions.load_model((folder / "questions-default.npz").read_bytes()).suggest([report])[0]
    answers, confidence = expected["questions-default"]
    assert (found.answers, found.confidence) == (answers, pytest.approx(confidence, abs=1e-4))


@pytest.mark.one_database
def test_the_manuals_python_examples_run_on_an_export_without_django(tmp_path):
    unpack(FORMATS[-1], "export.jsonl", tmp_path / "study.jsonl")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    script = "\n".join(
        [f"import sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules['django'] = None", *examples]
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    link, *figures = done.stdout.splitlines()
    assert link == "There is a 9 mm cyst in the left breast. -> Simple cyst of the left breast."
    assert re.fullmatch(
        r"Kappa 0\.[5-9].*\nCross-validated F 0\.[5-9]\d\nCode 0\d*\.\d+ .*", "\n".join(figures)
    )
    assert links.load_model((tmp_path / "links.npz").read_bytes()).method == "default"


@pytest.mark.slow
def test_the_first_releases_events_read_well_and_its_queued_jobs_run(new_site, tmp_path):
    backup = unpack(FORMATS[0], "backup", tmp_path / "backup")
    with closing(sqlite3.connect(backup)) as old, old:
        old.execute(
            "UPDATE annotator_job SET state = 'queued' WHERE kind IN ('mining.mine', 'completeness.check')"
        )
    site = site_left_by_an_old_release(new_site, backup)
    assert site.value("SELECT count(*) FROM annotator_event WHERE verb = 'made a sample'") > 0
    found = json.loads(site.run("shell", "--no-imports", "-c", AFTER_AN_UPGRADE))
    sentences = found.pop("sentences")
    assert found == {"jobs run": 2, "job states": ["done"], "unknown jobs": [], "unknown events": []}
    assert {"Made the sample “S1”.", "Trained model 1.", "Submitted an answer."} <= set(sentences)
    assert not [
        sentence for sentence in sentences if ": ?" in sentence or "“?”" in sentence or " ?" in sentence
    ]
