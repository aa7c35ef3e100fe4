import json

import pytest
from django.core.management import call_command

from annotator.features.headers.actions import set_headers
from tests.annotator.features.importing.test_pages import run, upload
from tests.annotator.importing import bring, reasons
from tests.factories import client_of

TEXT = "Hallazgos: Quiste de {size} mm en el hígado.\nComentario imagenológico: Quiste simple."
QUESTION = '3 reports have no conclusion. Is "Comentario imagenológico" one?'


def lines(*texts):
    return "".join(json.dumps({"id": f"r{number}", "text": text}) + "\n" for number, text in enumerate(texts))


FILE = lines(TEXT.format(size=4), TEXT.format(size=5), "Hallazgos: Sin alteraciones.")


@pytest.fixture
def client(lead):
    return client_of(lead)


def test_a_yes_in_the_preview_stores_the_header_and_the_import_uses_it(client, study):
    set_headers(study=study, actor=None, kinds={}, also_linkable=["addendum"])
    url = upload(client, FILE, "r.jsonl")
    question = client.get(url).context["header_question"]
    assert (question.words, question.having, question.guess.excerpt) == (QUESTION, 2, "Quiste simple.")
    client.post(url, {"conclusion": question.guess.name})
    assert client.get(url).context["header_question"] is None
    assert not study.reports.exists()
    run(client, url)
    study.refresh_from_db()
    assert study.headers == {"comentario imagenologico": "conclusion"}
    assert study.settings["also_linkable"] == ["addendum"]
    assert study.reports.filter(conclusion_count=1).count() == 2


def test_a_no_is_remembered_and_changes_no_split(client, study):
    url = upload(client, FILE, "r.jsonl")
    client.post(url, {"no conclusion": "comentario imagenologico"})
    assert client.get(url).context["header_question"] is None
    run(client, url)
    assert study.reports.filter(finding_count=2, conclusion_count=0).count() == 2
    assert study.imports.get().warned == 0


def test_an_empty_answer_stores_no_header(client, study):
    client.post(upload(client, FILE, "r.jsonl"), {"conclusion": " : "})
    study.refresh_from_db()
    assert study.headers == {}


def test_a_header_of_one_report_among_many_is_not_asked_about(client):
    file = lines(TEXT.format(size=4), *(f"Hallazgos: Quiste de {size} mm." for size in range(6)))
    assert client.get(upload(client, file, "r.jsonl")).context["header_question"] is None


def test_the_command_asks_the_same(study, tmp_path, capsys):
    (path := tmp_path / "r.jsonl").write_text(FILE)
    call_command("import_reports", study.slug, str(path))
    assert QUESTION in capsys.readouterr().err


def test_a_report_that_another_splitter_split_is_unchanged_when_it_comes_again(study):
    file = lines("Three views were obtained. No fracture.\nIMPRESSION: Normal.")
    bring(study, file, "r.jsonl")
    report = study.reports.get()
    report.set_split([(0, 26, "findings"), *report.sentences], report.sections)
    report.save()
    batch = bring(study, file, "r.jsonl")
    assert (batch.unchanged, batch.rejected, batch.warned) == (1, 0, 0)
    assert study.reports.get().finding_count == 2


def test_a_header_that_an_earlier_release_added_is_no_conflict(study):
    bring(study, lines("FINDINGS: Current findings: A cyst.\nIMPRESSION: Cyst."), "r.jsonl")
    assert bring(study, lines("Current findings: A cyst.\nIMPRESSION: Cyst."), "r.jsonl").unchanged == 1
    for other in ("Current findings: A cyst.\nCyst.", "Current findings: A mass.\nIMPRESSION: Cyst."):
        assert "differs in its text" in reasons(bring(study, lines(other), "r.jsonl"), rejected=True)


def test_a_column_named_like_a_header_of_the_text_alone_stays_out_of_the_text(study):
    bring(study, "id,Equipment,Reason code,Findings,Impression\n1,CT 2,R05,A cyst.,Cyst.\n", "r.csv")
    report = study.reports.get()
    assert report.text.split() == ["FINDINGS:", "A", "cyst.", "IMPRESSION:", "Cyst."]
    assert set(report.metadata.values()) == {"CT 2", "R05"}
