from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from labelwright.errors import LabelwrightError, OutOfDate


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` look like the rest of the site."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class VersionForm(forms.Form):
    """Sends back the `history.version` that a page was drawn from, for `history.require_version`.

    So that a refusal loses nothing typed, post it with htmx, or save it inside `errors_on`.
    """

    version = forms.IntegerField(required=False, widget=forms.HiddenInput)


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Puts a refusal on the form, for the view to draw again. components/form_errors.html shows it."""
    try:
        yield
    except LabelwrightError as error:
        code = "out_of_date" if isinstance(error, OutOfDate) else "refused"
        form.add_error(None, forms.ValidationError(str(error), code))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The form's data or its first error, for a form too small to be worth drawing again."""
    if form.is_valid():
        return form.cleaned_data
    name, errors = next(iter(form.errors.items()))
    raise LabelwrightError(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
