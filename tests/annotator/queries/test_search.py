import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.actions.studies import create_study
from annotator.hosting import textindex
from annotator.models import Report
from annotator.queries.search import matching
from tests.factories import make_report

TEXTS = {
    "denied": "FINDINGS: No effusion. Disc bulge at L4-5, s/p fusion.",
    "present": "FINDINGS: No mass. Large effusion. Two cysts of 1.5 cm. L4 and 5 are intact.",
    "french": "RÉSULTATS : Pas de lésion. Épanchement pleural. Œdème.",
    "german": "BEFUND: Größere Läsion. Kein Erguss. 100% O'Brien_test.",
}


@pytest.fixture
def find(study):
    for name, text in TEXTS.items():
        make_report(study, text, name)
    make_report(create_study(slug="other"), TEXTS["denied"], "elsewhere")
    return lambda text: set(matching(study.reports.all(), text).values_list("identifier", flat=True))


def test_terms_mean_what_a_radiologist_expects(find):
    expected = {
        "effusion": {"denied", "present"},
        "no effusion": {"denied"},
        "NO": {"denied", "present"},
        "effusion large": {"present"},
        '"effusion large"': set(),
        "“large effusion”": {"present"},
        "L4-5": {"denied"},
        "s/p": {"denied"},
        "1.5 cm": {"present"},
        "cyst": {"present"},
        '"cyst"': set(),
        "epanchement": {"french"},
        "ÉPANCHEMENT œdème": {"french"},
        "pas de lésion": {"french"},
        "pas de épanchement": set(),
        "größere lasion": {"german"},
        "100% o'brien_test": {"german"},
        "mass OR fusion": set(),
        '"unclosed fusion': set(),
        "%": set(),
        " ": set(TEXTS),
    }
    assert {text: find(text) for text in expected} == expected


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.text() | st.lists(st.sampled_from([*"\"'*:&|!()<>-\\^\0 ", "NEAR", "no", "de", "²", "ʹ"])).map("".join)
)
def test_nothing_typed_is_taken_for_query_syntax(find, text):
    assert find(text) <= set(TEXTS)


def test_the_index_follows_changes_and_works_in_a_subquery(study, find):
    study.reports.filter(identifier="denied").update(text="Pneumothorax.")
    study.reports.filter(identifier="present").delete()
    assert (find("effusion"), find("pneumothorax")) == (set(), {"denied"})
    assert Report.objects.filter(pk__in=matching(study.reports.all(), "pneumo").values("pk")).count() == 1


def test_a_lost_index_is_rebuilt(transactional_db, study, find):
    textindex.remove(connection)
    make_report(study, "A later effusion.", "later")
    textindex.install(connection)
    assert find("effusion") == {"denied", "present", "later"}


def test_an_index_of_another_version_is_replaced(transactional_db, study, find, monkeypatch):
    textindex.remove(connection)
    with monkeypatch.context() as patch:
        for name in ("SQLITE", "POSTGRESQL"):
            patch.setattr(textindex, name, [sql.replace("\u00ad", "~") for sql in getattr(textindex, name)])
        textindex.install(connection)
    make_report(study, "Pneumo\u00adthorax.", "hyphen")
    assert find("pneumothorax") == set()
    textindex.install(connection)
    assert find("pneumothorax") == {"hyphen"}


@pytest.mark.parametrize("mark", "\u00ad\u200b\u200c\u200d\u200e\u202c\u2060\ufeff", ids=ascii)
def test_a_character_that_cannot_be_seen_parts_no_word(study, find, mark):
    report = make_report(study, f"No pneumo{mark}thorax.", "marked")
    assert find("pneumothorax") == find(f"n{mark}o pneu{mark}mothorax") == {"marked"}
    assert (find("thorax"), find(f"no ef{mark}fusion")) == (set(), {"denied"})
    study.reports.filter(pk=report.pk).update(text="Clear.")
    assert find("pneumothorax") == set()


@pytest.mark.parametrize(
    "filler",
    [
        "No mass. " * 300,
        " ".join(f"w{number}" for number in range(28_000)),
        " ".join(chr(0xAC00 + number % 9000) * 20 + chr(0xAC00 + number // 9000) for number in range(9000)),
    ],
    ids=["a word 300 times", "28,000 words", "letters that decompose"],
)
def test_words_and_phrases_are_found_at_the_end_of_a_long_report(study, find, filler):
    report = make_report(study, identifier="long")
    study.reports.filter(pk=report.pk).update(text=f"{filler} No pneumothorax. Small nodule.")
    assert find("nodule") == find("no pneumo") == find('"small nodule"') == {"long"}
    assert find("no nodule") == find('"nodule small"') == find('"small nod"') == set()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="only PostgreSQL has these functions")
def test_the_index_is_made_with_no_search_path_as_pg_restore_makes_it(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_schema(), set_config('search_path', '', true)")
        cursor.execute(f"SELECT {cursor.fetchone()[0]}.radloom_words('Forlì, L4-5')")
        assert cursor.fetchone() == (" forli l4 5 ",)
        cursor.execute("RESET search_path")
