"""What a paste of the greatest length costs as a whole, and what it leaves in memory.

    python -m tests.benchmarks.long_pastes [--size 200000] [--shape NAME] [--memory]

The texts are those of `long_texts`. Each goes to the page and to the API, which also answers a form's questions.
"""

import argparse
import gc
import os
import statistics
import time
import tracemalloc

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.urls import reverse  # noqa: E402

from annotator.actions.studies import create_study  # noqa: E402
from annotator.formats.limits import REPORT_CHARACTERS  # noqa: E402
from annotator.tasks.questions.form.actions import store_form  # noqa: E402
from tests.factories import TEXT, client_of, make_member  # noqa: E402
from tests.long_texts import FORM, SHAPES  # noqa: E402

ROOM_FOR_THE_FRAME = 100


def seconds(client, route, text, language):
    started = time.process_time()
    kind = {"content_type": "application/json"} if route == "api-suggest" else {}
    response = client.post(
        reverse(route, args=["long"]), {"text": text, "language": language}, HTTP_HOST="localhost", **kind
    )
    assert response.status_code == 200 or b"sentence pairs" in response.content, response.status_code
    return time.process_time() - started


def kilobytes_left(client, text, language):
    tracemalloc.start()
    seconds(client, "api-suggest", text, language)
    gc.collect()
    left, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return left / 1024, peak / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=REPORT_CHARACTERS)
    parser.add_argument("--shape", action="append", choices=SHAPES, metavar="NAME")
    parser.add_argument("--memory", action="store_true", help="trace memory too, which is slow")
    options = parser.parse_args()
    shapes = {name: SHAPES[name] for name in options.shape or SHAPES}
    study = create_study(slug="long")
    lead = make_member(study, "lead", "lead")
    store_form(study=study, form=FORM, actor=lead)
    client = client_of(lead)
    for language in {shape.language for shape in shapes.values()}:
        for route in ("paste", "api-suggest"):
            seconds(client, route, TEXT.format(size=9), language)
    gc.set_threshold(50_000)  # as the server has it
    gc.freeze()
    pages = []
    print(f"{'seconds':30}  page    API" + ("   kB left  MB at most" if options.memory else ""))
    for name, shape in shapes.items():
        text = shape.text(options.size - ROOM_FOR_THE_FRAME)
        page, api = (seconds(client, route, text, shape.language) for route in ("paste", "api-suggest"))
        pages.append(page)
        print(f"{name:30} {page:5.2f}  {api:5.2f}", end="")
        if options.memory:
            left, peak = kilobytes_left(
                client, shape.text(options.size - 2 * ROOM_FOR_THE_FRAME), shape.language
            )
            print(f"  {left:8.0f}  {peak / 1024:10.0f}", end="")
        print(flush=True)
    print(f"The page: median {statistics.median(pages):.2f} s, slowest {max(pages):.2f} s")


if __name__ == "__main__":
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        main()
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
