"""Finding what the tasks and features add. Their folders are searched, so a new one needs no edit elsewhere."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

FOLDERS = ("annotator.tasks", "annotator.features")


@cache
def modules_named(name: str) -> list[ModuleType]:
    """Imports every module or package of that name, such as `jobs`, at any depth of the folders."""
    found = []
    for folder in FOLDERS:
        for module in pkgutil.walk_packages(import_module(folder).__path__, f"{folder}."):
            if module.name.endswith(f".{name}"):
                found.append(import_module(module.name))
    return found
