"""Checks the JSON that the tagger's script sends."""

import json
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext as _

from annotation.models import ANSWERS
from labelwright.errors import LabelwrightError
from labelwright.web.forms import cleaned

_LARGEST = 2**31 - 1


class AdForm(forms.Form):
    ad = forms.IntegerField(min_value=1, max_value=2**63 - 1)


class SpansForm(AdForm):
    spans = forms.Field(required=False)

    def clean_spans(self) -> list[list[Any]]:
        try:
            spans = [
                [s["start"], s["end"], s["attribute"], s["meta"]] for s in self.cleaned_data["spans"] or []
            ]
        except (KeyError, TypeError):
            spans = [[]]
        if any([type(part) for part in span] != [int, int, int, bool] for span in spans):
            raise forms.ValidationError(_("Each span needs a start, an end, an attribute and a role."))
        return sorted(spans)


class SaveForm(SpansForm):
    state = forms.ChoiceField(choices=[(state, state) for state in ANSWERS])
    note = forms.CharField(required=False, max_length=2000)
    overrules = forms.BooleanField(required=False)
    base = forms.IntegerField(min_value=0, max_value=_LARGEST)
    revision = forms.IntegerField(min_value=1, max_value=_LARGEST)


def posted_json(request: HttpRequest, form: type[forms.Form]) -> dict[str, Any]:
    try:
        data = json.loads(request.body)
        json.dumps(data, ensure_ascii=False).encode()  # Half a character could not be stored.
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise LabelwrightError(_("The request was not understood. Reload the page."))
    return cleaned(form(data))
