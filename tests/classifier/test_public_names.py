"""The promise of docs/python.md: a released name keeps working, with its arguments."""

import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from inspect import Parameter
from pathlib import Path

import numpy as np
import pytest

import classifier
from classifier import codes, links
from classifier.codes.mpboost import MPBoost
from classifier.codes.treeboost import TreeBoost

ROOT = Path(__file__).resolve().parents[2]
LINES = Path(__file__).with_name("released_names.txt").read_text("utf-8").splitlines()
RELEASED = [line for line in LINES if not line.startswith("#")]
PACKAGES = [found.name for found in pkgutil.iter_modules(classifier.__path__) if found.ispkg]
TASKS = [links, codes]
CORE_NAMES = {
    "METHODS",
    "Learner",
    "Model",
    "Trained",
    "evaluate",
    "fit",
    "load_model",
    "score",
    "starter_model",
    "train",
}
MISSING = object()
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@cache
def examples():
    """An object of each class that has its fields only once it is made or fitted."""
    X, y = np.eye(2), ["1", "2"]
    return {
        codes.Scheme: codes.Scheme.acr(),
        codes.Model: codes.starter_model(),
        links.LinkModel: links.starter_model(),
        MPBoost: MPBoost(rounds=1).fit(X, y),
        TreeBoost: TreeBoost(rounds=1).fit(X, y),
    }


def resolve(path):
    """What a dotted path names, or `MISSING`."""
    owner_path, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(owner_path)
    if inspect.ismodule(owner):
        is_unloaded_module = not hasattr(owner, name) and hasattr(owner, "__path__") and find_spec(path)
        return importlib.import_module(path) if is_unloaded_module else getattr(owner, name, MISSING)
    fields = getattr(owner, "__dataclass_fields__", {})
    return getattr(examples().get(owner, owner), name, fields.get(name, MISSING))


def read_parameters(text):
    """Those of a line's "a, b=..., *, c=...)"."""
    kind, parameters = Parameter.POSITIONAL_OR_KEYWORD, []
    for part in re.findall(r"[^\s,)]+", text):
        if part == "*":
            kind = Parameter.KEYWORD_ONLY
        else:
            name, has_default, _ = part.partition("=")
            parameters.append(Parameter(name, kind, default=... if has_default else Parameter.empty))
    return parameters


def broken_calls(released, function):
    """The ways in which a call that was right for the `released` parameters would fail now."""
    present = {name: each for name, each in inspect.signature(function).parameters.items() if name != "self"}
    by_place = [name for name, each in present.items() if each.kind == Parameter.POSITIONAL_OR_KEYWORD]
    faults = []
    for place, parameter in enumerate(released):
        if parameter.name not in present:
            faults.append(f"{parameter.name} is gone")
        elif parameter.kind != Parameter.KEYWORD_ONLY and by_place[place : place + 1] != [parameter.name]:
            faults.append(f"{parameter.name} has moved")
    were_required = {each.name for each in released if each.default is Parameter.empty}
    for name, each in present.items():
        is_required = each.default is Parameter.empty and each.kind not in VARIADIC
        if is_required and name not in were_required:
            faults.append(f"{name} is newly required")
    return faults


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line.partition("(")[0])
def test_a_released_name_takes_the_calls_that_it_took(line):
    path, is_callable, parameters = line.partition("(")
    found = resolve(path)
    assert found is not MISSING
    if is_callable:
        assert broken_calls(read_parameters(parameters), found) == []


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda a, b=1, new=1, *, c=1, newer=1: None, []),
        (lambda a, b=1: None, ["c is gone"]),
        (lambda a, new=1, b=1, *, c=1: None, ["b has moved"]),
        (lambda a, *, b=1, c=1: None, ["b has moved"]),
        (lambda a, b, *, c=1: None, ["b is newly required"]),
        (lambda a, b=1, *, c=1, new: None, ["new is newly required"]),
    ],
)
def test_the_comparison_tells_a_breaking_change_from_an_addition(changed, faults):
    assert broken_calls(read_parameters("a, b=..., *, c=...)"), changed) == faults


@pytest.mark.parametrize("name", ["classifier", *(f"classifier.{name}" for name in PACKAGES)])
def test_a_package_exports_exactly_what_is_released_and_the_manual_lists_it(name):
    exported = importlib.import_module(name).__all__
    paths = {line.partition("(")[0] for line in RELEASED}
    assert {f"{name}.{each}" for each in exported} <= paths
    released_here = {path.rpartition(".")[2] for path in paths if path.rpartition(".")[0] == name}
    assert released_here - {"build_starter"} == set(exported)
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    assert [each for each in exported if not re.search(rf"`(classifier\.)?{each}\b", manual)] == []


def test_the_task_packages_have_the_same_core_names():
    for task in TASKS:
        assert CORE_NAMES - set(task.__all__) == set()
        assert task.METHODS[0] == "default"
        assert {"model", "out_of_fold", "scores"} <= set(task.Trained.__dataclass_fields__)
        model = task.load_model(task.starter_model().to_bytes())
        assert isinstance(model, task.Model)
        assert model.suggest([]) == []


@pytest.mark.parametrize(
    ("name", "first", "keywords"),
    [
        ("fit", ["documents"], {"method", "learner", "groups"}),
        ("train", ["documents"], {"method", "learner", "groups", "n_jobs", "progress"}),
        ("evaluate", ["documents"], {"method", "learner", "folds", "groups", "n_jobs", "progress"}),
        ("score", ["model", "documents"], set()),
        ("load_model", ["data"], set()),
    ],
)
def test_the_core_functions_take_the_same_arguments(name, first, keywords):
    for task in TASKS:
        parameters = list(inspect.signature(getattr(task, name)).parameters)
        assert parameters[: len(first)] == first
        assert keywords <= set(parameters)


@pytest.mark.parametrize(
    "learner", [links.LinkLearner, codes.CodeLearner, codes.RidgeLearner, codes.CascadeLearner]
)
def test_the_manual_gives_each_parameter_of_a_learner_with_its_default(learner):
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    table = re.search(rf"^\| `{learner.__name__}` \| Default.*?\n\n", manual, re.S | re.M)[0]
    documented = dict(re.findall(r"^\| `(\w+)` \| `(.+?)` \|", table, re.M))
    assert documented == {name: repr(value) for name, value in learner().get_params().items()}


def test_importing_the_top_package_loads_no_numerical_library():
    script = "import sys, classifier, classifier.errors, classifier.translation; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    loaded = done.stdout.split()
    assert "classifier.errors" in loaded
    assert {"numpy", "scipy", "django"}.isdisjoint(loaded)
