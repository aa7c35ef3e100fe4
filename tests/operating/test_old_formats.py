"""What earlier versions wrote, from tests/fixtures. A change that breaks these breaks someone's study."""

import json
import lzma
import re
import subprocess
import sys

import pytest

from classifier import codes, links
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


@pytest.mark.slow
@every_format
@pytest.mark.parametrize("kind", ["database", "backup", "export.jsonl"])
def test_an_old_study_opens_with_all_its_work(folder, kind, new_site):
    site = new_site(sqlite=kind == "database")
    if kind == "database":
        unpack(folder, "backup", site.home / "radloom.sqlite3")
    else:
        command = ["restore"] if kind == "backup" else ["import_reports", "demo"]
        site.run(*command, unpack(folder, kind, site.folder / kind))
    lines = unpack(folder, "export.jsonl", site.folder / "expected").read_bytes().splitlines()
    assert len(lines) >= 60
    assert work(site.export("demo")) == work(map(json.loads, lines))


@every_format
@pytest.mark.parametrize("method", ["default", "paper"])
def test_an_old_model_gives_the_answers_that_it_gave(folder, method):
    expected = json.loads((folder / "answers.json").read_text(encoding="utf-8"))
    report = Document(expected["text"], tuple(Sentence(*each) for each in expected["sentences"]))
    found = links.load_model((folder / f"links-{method}.npz").read_bytes()).probabilities([report])[0]
    assert [found[pair] for pair in report.pairs] == pytest.approx(expected[f"links-{method}"], abs=1e-4)
    suggestion = codes.load_coder((folder / f"codes-{method}.npz").read_bytes()).suggest([report])[0]
    assert [suggestion.code, suggestion.confidence] == pytest.approx(expected[f"codes-{method}"], abs=1e-4)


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
