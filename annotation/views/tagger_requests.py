"""Checks the JSON that the tagger's script sends."""

import json
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext as _

from annotation.engine.types import StoredSpan
from annotation.models import ANSWERS
from labelwright.errors import LabelwrightError
from labelwright.web.forms import cleaned

_LARGEST = 2**31 - 1


class AdForm(forms.Form):
    ad = forms.IntegerField(min_value=1, max_value=2**63 - 1)


class AttributeIdForm(forms.Form):
    attribute = forms.IntegerField(required=False)


class SpansForm(AdForm):
    spans = forms.Field(required=False)

    def clean_spans(self) -> list[StoredSpan]:
        return _spans(self.cleaned_data["spans"] or [])


class SaveForm(SpansForm):
    state = forms.ChoiceField(choices=[(state, state) for state in ANSWERS])
    note = forms.CharField(required=False, max_length=2000)
    overrules = forms.BooleanField(required=False)
    base = forms.IntegerField(min_value=0, max_value=_LARGEST)
    revision = forms.IntegerField(min_value=1, max_value=_LARGEST)
    suggestions = forms.Field(required=False)
    checked = forms.Field(required=False)
    amendments = forms.IntegerField(min_value=0, required=False)

    def clean_amendments(self) -> int:
        return self.cleaned_data["amendments"] or 0

    def clean_checked(self) -> list[int] | None:
        sent = self.data.get("checked")
        if sent is not None and not (isinstance(sent, list) and all(type(pk) is int for pk in sent)):
            raise forms.ValidationError(_("The request was not understood. Reload the page."))
        return sent

    def clean_suggestions(self) -> list[StoredSpan] | None:
        sent = self.data.get("suggestions")
        return None if sent is None else _spans(sent, "confidence")


def _spans(sent: Any, *more: str) -> list[StoredSpan]:
    try:
        spans = [[span[key] for key in ("start", "end", "attribute", "meta", *more)] for span in sent]
        sound = all(
            [type(part) for part in span[:4]] == [int, int, int, bool]
            and all(confidence is None or 0 <= confidence <= 1 for confidence in span[4:])
            for span in spans
        )
    except (KeyError, TypeError):
        sound = False
    if not sound:
        raise forms.ValidationError(_("Each span needs a start, an end, an attribute and a role."))
    return sorted(spans, key=lambda span: span[:4])


def posted_json(request: HttpRequest, form: type[forms.Form]) -> dict[str, Any]:
    try:
        data = json.loads(request.body) if request.content_type == "application/json" else None
        json.dumps(data, ensure_ascii=False).encode()  # Half a character could not be stored.
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise LabelwrightError(_("The request was not understood. Reload the page."))
    return cleaned(form(data))
