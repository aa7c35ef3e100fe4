"""Learning from answers, on invented reports whose readers follow conventions that no name gives away."""

import json
import random

import pytest

from classifier import BadModelFile, InputError, TooLittleData, modelfile, questions
from classifier.lexicon.additions import Addition, extended
from classifier.questions import Form, Question, QuestionModel
from classifier.word_lists import installed

FORM = Form(
    (
        Question("Effusion", "yes_no"),
        Question("Q1", "presence"),
        Question("Q2", "one", ("first", "second")),
        Question("Q3", "several", ("p", "q")),
        Question("Node size", "number", unit="mm"),
    )
)


def example(seed):
    """Its readers take a blunted angle for an effusion, and give a node's short axis."""
    draw = random.Random(seed)
    blunted, stent, portable, cyst = (draw.random() < 0.5 for _ in range(4))
    short = draw.randint(5, 15)
    text = " ".join(
        [
            "The sulcus is blunted." if blunted else "The sulcus is sharp.",
            "A stent is in place." if stent else "No stent.",
            "Portable film." if portable else "Upright film.",
            "A renal cyst." if cyst else "The kidneys are normal.",
            f"A lymph node of {short + draw.randint(2, 30)} x {short} mm.",
        ]
    )
    values = ["yes" if blunted else "no", "present" if stent else "absent", "first" if portable else "second"]
    return text, dict(zip([each.name for each in FORM], [*values, ["p"] * cyst, short], strict=True))


def examples(seeds):
    return tuple(zip(*map(example, seeds), strict=True))


@pytest.fixture(scope="module")
def trained():
    return questions.train(*examples(range(40)), FORM)


def test_every_kind_learns_its_readers_convention(trained):
    texts, answers = examples(range(100, 120))
    assert questions.score(QuestionModel(FORM), texts, answers)["f"] == 0
    found = trained.model.suggest(texts)
    assert [each.answers for each in found] == list(answers)
    text, yes = next(pair for pair in zip(texts, found, strict=True) if pair[1].answers["Effusion"] == "yes")
    assert [text[slice(*span)] for span in yes.by_question["Effusion"].evidence] == ["The sulcus is blunted."]


def test_one_answer_shifts_the_odds_and_overturns_nothing():
    form, text = Form((Question("Effusion", "yes_no"),)), "Small pleural effusion."
    model = questions.train([text], [{"Effusion": "no"}], form).model
    before, after = (each.suggest([text])[0].by_question["Effusion"] for each in (QuestionModel(form), model))
    assert after.value == "yes"
    assert after.confidence < before.confidence


def test_an_unanswered_question_is_not_a_no():
    texts = [f"Pleural effusion of {number} mm." for number in range(20)]
    model = questions.train(texts, [{"Q1": "absent"}] * 20, FORM).model
    assert set(model.learned) == {"Q1"}
    assert model.suggest(texts[:1])[0].answers["Effusion"] == "yes"
    assert questions.score(model, texts, [{"Q1": "absent"}] * 20)["questions"]["Effusion"]["reports"] == 0


def test_answers_that_are_noise_score_as_noise_out_of_fold():
    draw = random.Random(0)
    texts = [f"Marker {a}{b}{a} is seen." for a in "bcdfgh" for b in "aeiouy"] * 2
    answers = [{"Q2": draw.choice(["first", "second"])} for _ in range(36)] * 2
    assert questions.train(texts, answers, FORM).scores["accuracy"] < 0.7


def test_a_file_answers_the_same_and_carries_its_words(trained):
    texts, _answers = examples(range(100, 105))
    assert questions.load_model(trained.model.to_bytes()).suggest(texts) == trained.model.suggest(texts)
    own = installed().with_lexicon(extended(installed().lexicon, [Addition("wetness", "en", "effusion")]))
    model = questions.load_model(QuestionModel(FORM, own).to_bytes())
    assert model.suggest(["There is some wetness."])[0].answers["Effusion"] == "yes"


@pytest.mark.parametrize(
    "damage",
    [{"sharpness": 0}, {"weights": {"yes": {"+a": "1"}}}, {"weights": []}, {"answers": None}, {"more": 1}],
)
def test_a_damaged_file_is_refused(trained, damage):
    header, _arrays = modelfile.unpack(trained.model.to_bytes())
    header["learned"]["Effusion"] |= damage
    with pytest.raises(BadModelFile):
        questions.load_model(modelfile.pack("questions", header, {}))


def test_under_a_changed_form_only_the_same_questions_keep_what_was_learned(trained):
    changed = Form(
        (
            Question("Effusion", "presence"),
            FORM["Q2"],
            Question("Q1", "presence", retired=True),
            Question("Stent", "yes_no"),
        )
    )
    (found,) = trained.model.for_form(changed).suggest(
        ["The sulcus is blunted. A stent is in place. Portable film."]
    )
    assert found.answers == {"Effusion": "absent", "Q2": "first", "Stent": "yes"}


def test_folds_by_label_test_only_the_labelled_reports():
    texts, answers = examples(range(30))
    result = questions.evaluate(texts, answers, FORM, folds=[None] * 24 + ["test"] * 6)
    assert result["by_fold"] == [{"fold": "test", "reports": 6, "f": result["f"]}]
    assert result["f"] > 0.8 > result["untrained"]["f"]
    json.dumps(result, allow_nan=False)
    with pytest.raises(TooLittleData):
        questions.evaluate(texts, answers, FORM, folds=["a"] * 30)
    with pytest.raises(InputError, match="no answer to"):
        questions.train(["A cyst."], [{"Effusion": "maybe"}], FORM)


def test_micro_f_pools_the_positive_answers():
    form = Form((Question("Cyst", "yes_no"), Question("Seen", "several", ("mass", "fracture"))))
    texts = ["A cyst and a mass.", "A cyst.", "A fracture."]
    answers = [{"Cyst": "yes", "Seen": ["fracture", "mass"]}, {"Cyst": "no"}, {"Cyst": "no"}]
    scores = questions.score(QuestionModel(form), texts, answers)
    assert [scores[name] for name in ("precision", "recall", "f")] == pytest.approx([2 / 3] * 3)
