"""What docs/architecture.md says of the code, as far as `lint-imports` cannot hold it."""

import ast
import re
from pathlib import Path

import pytest

from annotator.tasks.base import TASKS

pytestmark = pytest.mark.one_database

ROOT = Path(__file__).parents[1]
CORE = ("models", "queries", "actions", "presentation", "jobs", "views", "api")
WRITES = {
    "save",
    "create",
    "get_or_create",
    "update_or_create",
    "bulk_create",
    "bulk_update",
    "delete",
    "set_password",
}
READS = {"filter", "exclude", "values_list", "annotate", "aggregate", "order_by", "select_related", "in_bulk"}


def sources(*patterns):
    paths = sorted({path for pattern in patterns for path in (ROOT / "annotator").glob(pattern)})
    assert paths
    return [
        (path.relative_to(ROOT).as_posix(), ast.parse(path.read_text(encoding="utf-8"))) for path in paths
    ]


def places(modules, is_wrong):
    return [f"{name}:{node.lineno}" for name, tree in modules for node in ast.walk(tree) if is_wrong(node)]


def calls(node, names):
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in names


def names_a_task(node):
    # "code" is also the searchable column, and a field of the search form. Every task has "answers".
    words = {word for task in TASKS.values() for word in (task.name, task.key)} - {"code", "answers"}
    if isinstance(node, ast.Constant):
        return node.value in words
    return isinstance(node, ast.Name) and node.id in {name.upper() for name in TASKS}


def writes(node):
    """A dictionary has `update` too, so it counts only on something that looks like a query."""
    is_query_update = calls(node, {"update"}) and calls(node.func.value, READS | {"all"})
    return calls(node, WRITES) or is_query_update


def reads(node):
    return calls(node, READS)


@pytest.mark.parametrize(
    ("rule", "wrong", "right"),
    [
        (names_a_task, 'if task == "links": pass', "TASKS[task].majority(answers)"),
        (names_a_task, "x = CODES", 'x = "code"'),
        (writes, "rows.filter(a=1).update(b=2)", "context.update(b=2)"),
        (writes, "report.save()", "actions.submit(report=report)"),
        (reads, "study.reports.filter(a=1)", "queries.reports(study)"),
    ],
)
def test_each_rule_tells_wrong_from_right(rule, wrong, right):
    assert places([("wrong", ast.parse(wrong)), ("right", ast.parse(right))], rule) == ["wrong:1"]


def test_the_core_knows_no_task_by_name():
    assert places(sources(*(f"{folder}/**/*.py" for folder in CORE)), names_a_task) == []


def test_the_cores_templates_know_no_task_by_name():
    names = "|".join(TASKS)
    named = re.compile(rf"""[=!]= ["']({names})["']|task=({names})\b|\bif (not )?({names})\b""")
    templates = ROOT / "templates"
    paths = [
        path
        for path in templates.rglob("*.html")
        if path.relative_to(templates).parts[0] not in ("tasks", "features")
    ]
    assert len(paths) > 30
    assert [path.name for path in paths if named.search(path.read_text(encoding="utf-8"))] == []


def test_only_actions_write():
    def may_write(name):
        # The job runner keeps its own table, and `once` its receipts. The rest of `hosting` works on whole databases.
        own_tables = ("annotator/jobs/run.py", "annotator/jobs/worker.py", "annotator/once.py")
        return re.search(r"/(actions(/|\.py)|migrations/|formats/)", name) or name in own_tables

    assert places([each for each in sources("**/*.py") if not may_write(each[0])], writes) == []


def test_pages_leave_the_database_to_queries():
    pages = sources("views/*.py", "presentation/**/*.py", "**/pages.py", "**/pages/*.py")
    assert places(pages, reads) == []


def test_only_blinding_asks_which_samples_are_blind():
    def asks(node):
        return isinstance(node, ast.keyword) and (node.arg or "").endswith("sample__blind")

    asking = {place.split(":")[0] for place in places(sources("**/*.py"), asks)}
    assert asking == {"annotator/queries/blinding.py"}


def test_template_lines_are_short_enough_to_read():
    lines = [
        (path.relative_to(ROOT).as_posix(), line)
        for path in (ROOT / "templates").rglob("*.html")
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    assert len(lines) > 1000
    assert sorted({name for name, line in lines if len(line) > 140}) == []


def test_no_cache_is_bounded_by_count():
    """`classifier.caches` bounds them by size."""
    root = (ROOT / "annotator", ROOT / "classifier")
    counting = [
        path.name for each in root for path in each.rglob("*.py") if b"lru_cache" in path.read_bytes()
    ]
    assert counting == []
