"""A study's own terms reach the coder, with labels or none, and the searches of its scheme."""

import io
from unittest import mock

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.actions.suggestions import suggestion_for
from annotator.features.terms.actions import add_term
from annotator.queries.learning import version_in_use
from annotator.queries.lexicon import word_lists_of
from annotator.tasks.codes import CODES
from annotator.tasks.codes.several.actions import set_several_codes
from classifier.code_lists import codes_of
from classifier.codes.coder import fit_default
from classifier.codes.several.starter import SetStarter
from classifier.lexicon.additions import Addition
from tests.annotator.coded_study import fill
from tests.factories import client_of, make_report

FLORBITIS = Addition("florbitis", "en", "pneumothorax", "")


def test_an_added_term_changes_a_stored_suggestion(study, lead):
    report = make_report(study, "FINDINGS: As described below.\n\nIMPRESSION: Large florbitis.")
    assert suggestion_for(version=version_in_use(study, CODES), report=report).code == ""
    add_term(study=study, actor=lead, addition=FLORBITIS)
    assert suggestion_for(version=version_in_use(study, CODES), report=report).code == "66.73"


def test_an_added_term_is_found_on_the_coding_page_and_in_the_scheme(study, lead):
    client = client_of(lead)

    def found():
        pages = (reverse("code-search", args=[study.slug]), "/s/breast/scheme/")
        asked = {"q": "florbitis", "axis": "pathology"}
        return ["Pneumothorax or other escaped air" in client.get(page, asked).text for page in pages]

    assert found() == [False, False]
    add_term(study=study, actor=lead, addition=FLORBITIS)
    assert found() == [True, True]


@pytest.mark.parametrize("command", ["train --task codes", "evaluate --task codes --folds 2", "quantify"])
def test_every_coder_that_is_trained_reads_by_the_added_terms(study, lead, command):
    fill(study, uncoded=2)
    add_term(study=study, actor=lead, addition=FLORBITIS)
    name, *options = command.split()
    with mock.patch("classifier.codes.learner.fit_default", wraps=fit_default) as fitting:
        call_command(name, study.slug, *options, stdout=io.StringIO(), stderr=io.StringIO())
    assert {call.kwargs["word_lists"] for call in fitting.call_args_list} == {word_lists_of(study)}


def test_an_added_term_reaches_the_coders_of_several_codes(study, lead):
    set_several_codes(study=study, several=True)
    add_term(study=study, actor=lead, addition=FLORBITIS)
    report = make_report(study, "IMPRESSION: Right lower lobe pneumonia. Large florbitis.")
    suggested = codes_of(suggestion_for(version=version_in_use(study, CODES), report=report).code)
    assert len(suggested) == 2 and "66.73" in suggested
    fill(study)
    with mock.patch("classifier.codes.several.training.SetStarter", wraps=SetStarter) as reading:
        for name, *options in (["train"], ["evaluate", "--folds", "2"]):
            call_command(name, study.slug, "--task", "codes", *options, stdout=io.StringIO())
    assert [call.args[1] for call in reading.call_args_list] == [word_lists_of(study)] * 2
