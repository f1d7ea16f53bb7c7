from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from labelwright.errors import LabelwrightError


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` look like the rest of the site."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The form's data or its first error, for a form too small to be worth drawing again."""
    if form.is_valid():
        return form.cleaned_data
    name, errors = next(iter(form.errors.items()))
    raise LabelwrightError(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
