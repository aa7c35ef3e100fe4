"""A sixth language is a folder, and needs no edit outside it."""

import json

import pytest

from classifier import links
from classifier.languages import LANGUAGES, read
from tests.classifier.model_answers import answers, documents_of
from tests.classifier.package_copy import PackageCopy
from tests.classifier.test_stored_models import OLD_FILES, RECORDED, REPORTS, answers_here, assert_same

pytestmark = pytest.mark.one_database

FILES = {
    "text.toml": """
        name = "Esperanto"
        stop_words = "la, en, de, estas, kaj"
        [negation]
        before = "neniu"
        [sides]
        left = "maldekstra"
        right = "dekstra"
        [headers]
        findings = "trovoj"
        conclusion = "konkludo"
        [sentences]
        never_end = "proks"
    """,
    "status.toml": """
        denied.before = "neniu"
    """,
    # "Parenchyma" is a word of the other languages' reports too, which stored models must read as before.
    "terms/general.toml": """
        kidney = "reno, parenchyma"
        cyst = "kisto, veziketo"
        cancer = "kancero"
    """,
}
TEXT = (
    "TROVOJ: Estas veziketo en la maldekstra reno. Estas veziketo de proks. 9 mm en la dekstra reno. "
    "Neniu ŝtono.\nKONKLUDO: Kisto de la dekstra reno."
)
USE = """
import json, sys
from classifier import codes, links
from classifier.text import LANGUAGES, read_document

text, scheme = sys.argv[1], codes.Scheme.acr()
report = read_document(text)
cancer = read_document(text.replace("Kisto", "Kancero"))
studied = [read_document(each.text.replace("9", str(size))) for size in range(3) for each in (report, cancer)]
found = {}
for method in ("default", "paper"):
    linker = links.train(studied, [{(1, 3)}] * 6, method=method).model
    coder = codes.fit(studied, ["81.31", "81.324"] * 3, scheme, method=method)
    found[method] = [sorted(linker.links([report])[0]), coder.suggest([cancer])[0].code]
    open(f"links-{method}.new", "wb").write(linker.to_bytes())
print(json.dumps({
    "name": LANGUAGES[report.language],
    "report": {"text": text, "language": report.language, "sentences": report.sentences},
    "starter": sorted(links.load_model(links.starter_bytes()).links([report])[0]),
    "titles": codes.title_coder(scheme).suggest([cancer])[0].code,
    "search": scheme.search("anatomy", "reno"),
    **found,
}))
"""


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    copy = PackageCopy(tmp_path_factory.mktemp("sixth"))
    folder = copy.package / "languages/eo"
    (folder / "terms").mkdir(parents=True)
    for name, content in FILES.items():
        (folder / name).write_text(content, encoding="utf-8")
    return copy


def test_it_is_detected_split_linked_coded_and_learned(copy):
    found = json.loads(copy.python("-c", USE, TEXT))
    (report,) = documents_of([found["report"]])
    assert (report.language, found["name"]) == ("eo", "Esperanto")
    assert [report.sentence(index) for index in report.findings] == [
        "Estas veziketo en la maldekstra reno.",
        "Estas veziketo de proks. 9 mm en la dekstra reno.",
        "Neniu ŝtono.",
    ]
    assert found["starter"] == [[1, 3]]
    assert (found["titles"], found["search"]) == ("81.324", ["81"])
    assert found["default"] == found["paper"] == [[[1, 3]], "81.324"]
    # The file brings the language along, to an installation that lacks it.
    model = links.load_model((copy.folder / "links-default.new").read_bytes())
    assert "eo" not in LANGUAGES and model.links([report]) == [{(1, 3)}]


def test_it_moves_no_stored_model_nor_the_starter(copy):
    copy.python("-c", "from classifier import links; open('starter', 'wb').write(links.starter_bytes())")
    widened = (copy.folder / "starter").read_bytes()
    assert widened != links.starter_bytes()
    expected = RECORDED["answers"] | answers_here({"links-starter": links.starter_bytes()})
    assert_same(copy.answers(REPORTS, OLD_FILES | {"links-starter": widened}), expected)


def test_an_older_model_reads_it_without_its_lists(copy):
    sentences = [[0, 6, "findings"], [7, 15, "findings"], [16, 22, "conclusion"]]
    report = {"text": "Ŝtono. Veziketo Kisto.", "language": "eo", "sentences": sentences}
    found = copy.answers([report], {"links": OLD_FILES["links-default"]})
    # No list of any language has these words, so the language makes no difference.
    expected = answers("links", OLD_FILES["links-default"], documents_of([report | {"language": "en"}]))
    assert_same(found, {"links": expected})


def test_its_reports_are_imported_by_the_command(copy):
    def radloom(*arguments):
        program = "from annotator.cli import main; main()"
        return copy.python("-c", program, *arguments, RADLOOM_HOME=str(copy.folder / "home"))

    (copy.folder / "reports.csv").write_text(f'id,text\n1,"{TEXT}"\n', encoding="utf-8")
    radloom("import_reports", "sixth", "reports.csv")
    record = json.loads(radloom("export", "sixth", "--format", "jsonl"))
    assert record["language"] == "eo"
    assert [each["section"] for each in record["sentences"]] == ["findings"] * 3 + ["conclusion"]


def names_in(table, prefix=""):
    for key, value in table.items():
        yield from names_in(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["text", "checks"])
def test_english_explains_every_list_that_a_language_has(language, name):
    # A list that is left out is empty, so a misspelt name would otherwise go unnoticed.
    assert set(names_in(read(language, name))) <= set(names_in(read("en", name)))
