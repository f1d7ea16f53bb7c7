"""The export page's choices, which travel in its URL so that a reload or a bookmark keeps them."""

from dataclasses import dataclass

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from labelwright.files.text import storable
from labelwright.relations.exports import Destination
from labelwright.relations.relation import Relation
from labelwright.relations.selection import Selection, named_columns
from labelwright.web.forms import cleaned


class _Choices(forms.Form):
    # "approved" overrules the confidence, whose field the page always sends.
    rows = forms.CharField(required=False)
    min_confidence = forms.FloatField(label=_("Confidence"), required=False, min_value=0, max_value=1)
    origin = forms.BooleanField(required=False)


class _DestinationForm(forms.Form):
    format = forms.CharField(label=_("Format"))
    connection = forms.CharField(label=_("Connection"), required=False)
    table = forms.CharField(label=_("Table"), required=False)
    append = forms.BooleanField(required=False)


@dataclass(frozen=True)
class ColumnChoice:
    own: str
    place: int
    name: str
    kept: bool


def read_selection(data: QueryDict) -> Selection:
    """`column` lists the columns in order, and `name:COLUMN` renames one."""
    choices = cleaned(_Choices(data))
    confidence = None if choices["rows"] == "approved" else choices["min_confidence"]
    columns = None
    if "column" in data:
        # The page sends an empty one too, so that no tick at all differs from no choice at all.
        columns = [(own, _new_name(data, own)) for own in data.getlist("column") if own]
    return Selection(confidence, columns, choices["origin"])


def read_destination(data: QueryDict) -> Destination:
    return Destination(**cleaned(_DestinationForm(data)))


def column_choices(relation: Relation, selection: Selection) -> list[ColumnChoice]:
    """Every column for the page's list: the chosen ones in their order, then the others."""
    others = {column.name: place for place, column in enumerate(named_columns(relation))}
    pairs = [(name, name) for name in others] if selection.columns is None else selection.columns
    kept = [ColumnChoice(own, others.pop(own), name, True) for own, name in pairs if own in others]
    return kept + [ColumnChoice(own, place, own, False) for own, place in others.items()]


def _new_name(data: QueryDict, own: str) -> str:
    return storable(data.get(f"name:{own}", "")).strip() or own
