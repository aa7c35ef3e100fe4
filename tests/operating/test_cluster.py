"""A real Dask cluster of two worker processes on loopback, and joblib's local processes."""

import json
import os

import joblib
import psutil
import pytest
from distributed import Client, LocalCluster

from annotator.demo.cases import read_cases
from annotator.hosting import cluster
from annotator.hosting.parallel import computing
from classifier import codes, links
from classifier.codes.model import suggest_in_parallel
from tests.operating.site import eventually, free_port

pytestmark = pytest.mark.slow

MODELS = "SELECT checksum FROM annotator_modelversion WHERE number > 0"
SUGGESTIONS = "SELECT report_id, confidence FROM annotator_suggestion ORDER BY report_id"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=folder, **quiet
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_training_gives_the_same_model_though_a_worker_is_killed_midway(new_site, original, client):
    alone, spread = new_site(like=original), new_site(like=original)
    scheduler, train = client.cluster.scheduler, ("train", "breast", "--task", "links", "--json")
    processes = {nanny.worker_address: nanny.pid for nanny in client.cluster.workers.values()}
    command = spread.start(*train, RADLOOM_CLUSTER=client.scheduler.address)
    victim = eventually(lambda: next((a for a, w in scheduler.workers.items() if w.processing), None), "work")
    psutil.Process(processes[victim]).kill()

    assert json.loads(alone.run(*train)) == json.loads(command.communicate()[0])
    assert (spread.query(MODELS), spread.query(SUGGESTIONS)) == (
        alone.query(MODELS),
        alone.query(SUGGESTIONS),
    )
    assert spread.log.read_text() == ""
    lost = [event for _, event in client.get_events(victim) if event["action"] == "remove-worker"]
    assert lost[0]["processing-tasks"], "the worker had nothing to lose"


def results():
    cases = read_cases()[:30]
    documents, given = [case.document for case in cases], [case.code for case in cases]
    with computing():
        coder = codes.train(documents, given, codes.Scheme.acr()).model
        return (
            coder.to_bytes(),
            suggest_in_parallel(coder, documents * 70),
            links.evaluate(documents, [case.firm_links for case in cases], folds=3),
        )


def computed_here():
    with computing():
        return joblib.Parallel()([joblib.delayed(os.getpid)()]) == [os.getpid()]


@pytest.mark.one_database
def test_coding_and_cross_validation_do_not_depend_on_where_they_run(client, settings):
    assert computed_here()
    expected = results()
    for settings.PROCESSES, settings.CLUSTER in [(1, client.scheduler.address), (2, "")]:
        assert not computed_here()
        assert results() == expected


@pytest.mark.one_database
def test_a_failure_on_the_cluster_is_raised_here(client, settings):
    settings.CLUSTER = client.scheduler.address
    with computing(), pytest.raises(ValueError, match="invalid literal"):
        joblib.Parallel()(joblib.delayed(int)(text) for text in "12x4")


@pytest.mark.one_database
def test_work_goes_on_here_while_the_cluster_is_down(settings, monkeypatch, caplog):
    settings.CLUSTER = f"tcp://127.0.0.1:{free_port()}"
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    assert computed_here()
    assert "this machine does the work" in caplog.text
