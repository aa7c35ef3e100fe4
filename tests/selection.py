"""A pytest plugin that says how much a run checks, and how many processes share the work.

Tests marked `slow` are left out, and searches that ask for the fixture `in_full` are cut short, unless --all is
given or their file is named on the command line.
"""

import joblib
import pytest

# Each process imports the whole product, and some start browsers and servers.
MOST_PROCESSES = 8
FEW_FILES = 3
OMISSIONS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests, and every search in full")


def _named_paths(config):
    """The files and folders on the command line. With none there, it is the folder of all tests."""
    folder = config.invocation_params.dir
    return {(folder / argument.partition("::")[0]).resolve() for argument in config.args}


def _wanted_in_full(item):
    return item.config.getoption("all") or item.path.resolve() in _named_paths(item.config)


@pytest.fixture
def in_full(request):
    """Whether a long search is to run to its end. Otherwise a part of it will do."""
    return _wanted_in_full(request.node)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """None at all for someone who is looking at a few files, or at what the tests print."""
    cores, paths = joblib.cpu_count(), _named_paths(config)
    few_files = len(paths) <= FEW_FILES and all(path.is_file() for path in paths)
    if cores == 1 or few_files or config.getoption("capture") == "no":
        return 0
    return min(cores, MOST_PROCESSES)


# Last, so that what -k and -m leave out is not counted.
@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    kept, left_out = [], []
    for item in items:
        if item.get_closest_marker("slow") and not _wanted_in_full(item):
            left_out.append(item)
        else:
            kept.append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)
    cut_short = [item for item in kept if "in_full" in item.fixturenames and not _wanted_in_full(item)]
    config.stash[OMISSIONS] = {"left_out": len(left_out), "cut_short": len(cut_short)}
    if hasattr(config, "workeroutput"):
        config.workeroutput["omissions"] = config.stash[OMISSIONS]


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    """In a parallel run only the workers collect, and each of them collects everything."""
    # A worker that has crashed leaves no output.
    output = getattr(node, "workeroutput", {})
    if "omissions" in output:
        node.config.stash[OMISSIONS] = output["omissions"]


def pytest_terminal_summary(terminalreporter, config):
    omissions = config.stash.get(OMISSIONS, {})
    if any(omissions.values()):
        line = (
            "Slow tests left out: {left_out}. Searches cut short: {cut_short}. Add --all to run everything."
        )
        terminalreporter.write_line(line.format(**omissions), yellow=True)
