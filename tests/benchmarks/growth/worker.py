"""A process that measures, with a database of its own."""

import os
from functools import cache
from multiprocessing.util import Finalize

import django

from tests.benchmarks.growth.sizes import USUAL


@cache
def set_up_django():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    # Idle threads of the numerical libraries would count as processor time.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    django.setup()


@cache
def _make_database():
    set_up_django()
    from django.conf import settings
    from django.db import connection

    settings.ALLOWED_HOSTS = ["testserver"]
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    Finalize(None, connection.creation.destroy_test_db, (name, 0), exitpriority=0)


@cache
def _warm_up():
    """The first training loads libraries and word lists, which would hide growth."""
    from tests.benchmarks.growth.measuring import measure_study

    measure_study(USUAL | {"reports": 20, "sentences": 10}, [])


def study_costs(sizes, names):
    _make_database()
    _warm_up()
    from tests.benchmarks.growth.measuring import measure_study

    return measure_study(sizes, names)


def file_costs(sizes, names):
    _make_database()
    from tests.benchmarks.growth.measuring import measure_files

    measure_files(10, names)
    return measure_files(sizes["repeats"], names)
