"""The forms that come with Radloom. They are model-written. Their terms are in each language's `ready_forms.toml`."""

import tomllib
from importlib.resources import files

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.formats.vocabulary import entries
from classifier import languages
from classifier.errors import InputError
from classifier.questions import Form

READY = {
    "chest": gettext_lazy("Findings on a chest radiograph"),
    "birads": gettext_lazy("BI-RADS category and breast density"),
    "follow_up": gettext_lazy("Recommended follow-up: what, when"),
}


def ready_form(name: str, language: str = "") -> Form:
    """With the terms of one language, or of all."""
    if name not in READY:
        raise InputError(_("There is no such ready form."))
    forms = tomllib.loads(files(__package__).joinpath("ready.toml").read_text(encoding="utf-8"))
    codes = [language] if language else list(languages.LANGUAGES)
    return Form.from_json([question | {"terms": _terms(key, codes)} for key, question in forms[name].items()])


def _terms(question: str, codes: list[str]) -> list[str]:
    written = (languages.read(code, "ready_forms").get(question, "") for code in codes)
    return list(dict.fromkeys(term for each in written for term in entries(each)))
