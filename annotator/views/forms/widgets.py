"""Django's widgets without their templates, for a form that stands on a page which has to be quick."""

from html import escape
from typing import Any

from django import forms
from django.utils.safestring import SafeString, mark_safe


def _attributes(attributes: dict[str, Any]) -> str:
    given = ((name, value) for name, value in attributes.items() if value is not None and value is not False)
    return "".join(
        f" {name}" if value is True else f' {name}="{escape(str(value))}"' for name, value in given
    )


class TextInput(forms.TextInput):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        own = {"type": self.input_type, "name": name, "value": self.format_value(value)}
        return mark_safe(f"<input{_attributes(own | self.build_attrs(self.attrs, attrs))}>")


class Select(forms.Select):
    """For choices that are not grouped."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or ()
        options = "".join(
            f'<option value="{escape(str(each))}"{" selected" if str(each) in chosen else ""}>'
            f"{escape(str(label))}</option>"
            for each, label in self.choices
        )
        attributes = _attributes({"name": name} | self.build_attrs(self.attrs, attrs))
        return mark_safe(f"<select{attributes}>{options}</select>")
