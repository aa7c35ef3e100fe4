"""A copy of `classifier` whose data a test may change, and processes that run on it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class PackageCopy:
    def __init__(self, folder):
        self.folder, self.package = folder, folder / "classifier"
        shutil.copytree(ROOT / "classifier", self.package)

    def python(self, *arguments, **variables):
        """What the process printed."""
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
        }
        path = os.pathsep.join([str(self.folder), str(ROOT)])
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env={**inherited, "PYTHONPATH": path, **variables},
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def answers(self, reports, models):
        """As `model_answers.answers` gives them, for model files by name."""
        (self.folder / "reports.json").write_text(json.dumps(reports), encoding="utf-8")
        for name, data in models.items():
            (self.folder / f"{name}.npz").write_bytes(data)
        script = ROOT / "tests/classifier/model_answers.py"
        return json.loads(self.python("-P", script, "reports.json", *(f"{name}.npz" for name in models)))
