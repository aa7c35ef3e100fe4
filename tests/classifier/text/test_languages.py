import pytest

from classifier.text import LANGUAGES, detect_language
from classifier.text.phrases import phrases
from classifier.text.words import stems, stop_words, words


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Lungs clear. No effusion.", "en"),
        ("Fegato nei limiti. Non versamento.", "it"),
        ("SIN ALTERACIONES SIGNIFICATIVAS.", "es"),
        ("Pas d’épanchement.", "fr"),
        ("Kein Erguss.", "de"),
    ],
)
def test_a_few_words_tell_the_language(text, language):
    assert {detect_language(text, default) for default in LANGUAGES} == {language}


def test_text_that_tells_nothing_gets_the_default():
    assert detect_language("L4 12 mm", default="it") == "it"


def test_words_lose_case_and_accents_and_keep_decimals():
    assert words("Œdème de 1,5 cm, L4-5; Größe") == ["oedeme", "de", "1,5", "cm", "l4", "5", "grosse"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_stop_words_keep_negations_and_sides(language):
    for key in ("negation.before", "sides.left", "sides.right", "sides.both"):
        assert stop_words(language).isdisjoint(phrases(language, key))


def test_singular_and_plural_share_a_stem():
    assert len(set(stems(words("Nódulo nódulos"), "es"))) == 1
