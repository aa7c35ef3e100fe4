"""Hands the scripts their translations within the page, where static/js/translation.js reads them."""

from functools import cache
from gettext import c2py

from django import template
from django.utils.html import json_script
from django.utils.translation import get_language
from django.utils.translation.trans_real import DjangoTranslation
from django.views.i18n import JavaScriptCatalog

register = template.Library()


@register.simple_tag
def script_catalogue() -> str:
    """Nothing for a language without a `djangojs` catalogue, such as English."""
    language = get_language()
    return _element_for(language) if language else ""


@cache
def _element_for(language: str) -> str:
    view = JavaScriptCatalog()
    view.translation = DjangoTranslation(language, domain="djangojs")
    messages = view.get_catalog()
    if not messages:
        return ""
    # The plural rule is an expression, which the content security policy forbids a script to evaluate. So its
    # results are listed: from 100 on, the form goes by the last two digits.
    form_of = c2py(str(view.get_plural() or "n != 1"))
    forms = [form_of(count) for count in range(200)]
    return json_script({"messages": messages, "forms": forms}, "catalogue")
