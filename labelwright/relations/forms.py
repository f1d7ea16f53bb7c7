import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labelwright.errors import LabelwrightError
from labelwright.relations import rules as column_rules
from labelwright.relations.cells import OWN_FIRST, SAME_REASON, SAME_TEXT
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.relations.relation import Column
from labelwright.values.rules import Rules
from labelwright.web.forms import cleaned

_ARROW = re.compile(r"\s*(?:→|->|=>)\s*")


class DestinationForm(forms.Form):
    format = forms.CharField(label=_("Format"))
    connection = forms.CharField(label=_("Connection"), required=False)
    table = forms.CharField(label=_("Table"), required=False)
    append = forms.BooleanField(required=False)


class CellForm(forms.Form):
    """`of` is the column, since `column` chooses the page's columns."""

    row = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    of = forms.CharField()
    version = forms.CharField(required=False)


class EditForm(CellForm):
    value = forms.CharField(label=_("Value"), required=False)
    candidate = forms.CharField(required=False)
    alike = forms.ChoiceField(
        required=False, choices=[(each, each) for each in (SAME_TEXT, SAME_REASON, OWN_FIRST)]
    )


class RulesForm(forms.Form):
    type = forms.ChoiceField(label=_("Type"), choices=TYPE_TITLES.items())
    unit = forms.CharField(label=_("Unit or currency"), required=False, widget=forms.TextInput({"size": 10}))
    minimum = forms.CharField(label=_("Minimum"), required=False, widget=forms.TextInput({"size": 10}))
    exclusive_minimum = forms.BooleanField(label=_("Not the minimum itself"), required=False)
    maximum = forms.CharField(label=_("Maximum"), required=False, widget=forms.TextInput({"size": 10}))
    exclusive_maximum = forms.BooleanField(label=_("Not the maximum itself"), required=False)
    required = forms.BooleanField(label=_("Required"), required=False)
    key = forms.BooleanField(label=_("Part of the key"), required=False)
    min_length = forms.IntegerField(label=_("Least length"), required=False, min_value=0)
    max_length = forms.IntegerField(label=_("Greatest length"), required=False, min_value=0)
    pattern = forms.CharField(label=_("Pattern"), required=False, strip=False)
    allowed = forms.CharField(
        label=_("Allowed values"),
        help_text=_("One on each line."),
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    spellings = forms.CharField(
        label=_("Merged spellings"),
        help_text=_("One on each line, such as VW -> Volkswagen."),
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, column: Column, data: Any = None) -> None:
        self._rules = rules = column_rules.plain(column)
        spellings = "\n".join(f"{spelling} → {value}" for spelling, value in rules.spellings)
        lists = {"allowed": "\n".join(rules.allowed), "spellings": spellings}
        initial = column_rules.as_json(rules) | lists | {"version": column_rules.version_of(rules)}
        super().__init__(data, initial=initial)

    def rules(self) -> Rules:
        given = {name: value for name, value in cleaned(self).items() if name != "version"}
        allowed, spellings = (_lines(given[name]) for name in ("allowed", "spellings"))
        # A value may hold a line break or an arrow, so a list that was left alone is not read back.
        same = {
            name for name in ("allowed", "spellings") if _lines(given[name]) == _lines(self.initial[name])
        }
        given["allowed"] = self._rules.allowed if "allowed" in same else tuple(dict.fromkeys(allowed))
        given["spellings"] = self._rules.spellings if "spellings" in same else tuple(map(_pair, spellings))
        return Rules(self._rules.name, **given)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _pair(line: str) -> tuple[str, str]:
    """With nothing after the arrow, the spelling stands for no value."""
    sides = _ARROW.split(line)
    if len(sides) != 2 or not sides[0]:
        raise LabelwrightError(_("Write “%s” as a spelling, an arrow and its value.") % line)
    return sides[0], sides[1]
