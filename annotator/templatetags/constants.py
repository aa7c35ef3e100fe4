"""Django's `translate`, `static` and `url`, which here work out a literal text once. A reader's page has a hundred."""

import re
from collections.abc import Callable, Hashable

from django import template
from django.conf import settings
from django.template import defaulttags
from django.template.base import Node, Parser, Token
from django.templatetags import i18n, static
from django.urls import get_script_prefix
from django.utils.translation import get_language

register = template.Library()

_LITERAL = re.compile(r"""\w+ ("[^"]*"|'[^']*')( context "[^"]*")?""")


class _Constant(Node):
    def __init__(self, node: Node, depends_on: Callable[[], Hashable]) -> None:
        self._node, self._depends_on = node, depends_on
        self._texts: dict[Hashable, str] = {}

    def render(self, context: template.Context) -> str:
        key = self._depends_on()
        if key not in self._texts:
            self._texts[key] = self._node.render(context)
        return self._texts[key]


def _take_over(name: str, parse: Callable[[Parser, Token], Node], depends_on: Callable[[], Hashable]) -> None:
    def tag(parser: Parser, token: Token) -> Node:
        node = parse(parser, token)
        return _Constant(node, depends_on) if _LITERAL.fullmatch(token.contents) else node

    register.tag(name, tag)


_take_over("translate", i18n.do_translate, get_language)
_take_over("static", static.do_static, lambda: settings.STATIC_URL)
_take_over("url", defaulttags.url, get_script_prefix)
