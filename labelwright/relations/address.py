"""A selection in a URL, so that a reload, a bookmark and a download keep it."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from labelwright.files.text import storable
from labelwright.relations import columns
from labelwright.relations.relation import Column, Relation
from labelwright.relations.selection import Filter, Selection
from labelwright.web.forms import cleaned

_AS_THEY_ARE = (
    "origin",
    "search",
    "flagged",
    "source",
    "state",
    "max_confidence",
    "same_key",
    "sort",
    "descending",
)


class _Choices(forms.Form):
    # "approved" overrules the confidence, whose field the page always sends.
    rows = forms.CharField(required=False)
    min_confidence = forms.FloatField(label=_("Confidence"), required=False, min_value=0, max_value=1)
    max_confidence = forms.FloatField(label=_("Confidence"), required=False, min_value=0, max_value=1)
    origin = forms.BooleanField(required=False)
    search = forms.CharField(label=_("Search"), required=False, max_length=2000)
    flagged = forms.CharField(required=False, strip=False)
    source = forms.CharField(required=False, strip=False)
    state = forms.CharField(required=False)
    same_key = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
    sort = forms.CharField(required=False, strip=False)
    descending = forms.BooleanField(required=False)


def read_selection(data: QueryDict, min_confidence: float | None = None) -> Selection:
    """`min_confidence` holds if the address says nothing of the model's rows."""
    choices = cleaned(_Choices({name: storable(str(data[name])) for name in data}))
    if choices["rows"] == "approved":
        min_confidence = None
    elif choices["min_confidence"] is not None or choices["rows"]:
        min_confidence = choices["min_confidence"] or 0
    pairs = None
    if "column" in data:
        # A form sends an empty one too, so that no tick at all differs from no choice at all.
        listed = [storable(own) for own in data.getlist("column") if own]
        pairs = [(own, storable(data.get(f"name:{own}", "")).strip()) for own in listed]
    return Selection(
        min_confidence, pairs, filters=read_filters(data), **{n: choices[n] for n in _AS_THEY_ARE}
    )


def read_filters(data: QueryDict) -> list[Filter]:
    """`is:COLUMN`, which may repeat, `from:COLUMN` and `to:COLUMN`."""
    named = dict.fromkeys(key.partition(":")[2] for key in data if key.startswith(("is:", "from:", "to:")))
    filters = (
        Filter(
            storable(column),
            [storable(value) for value in data.getlist(f"is:{column}")],
            *(storable(data.get(f"{end}:{column}", "")).strip() for end in ("from", "to")),
        )
        for column in named
    )
    return [each for each in filters if each.values or each.minimum or each.maximum]


@dataclass(frozen=True)
class Address:
    """Of the table page. It names columns by their references, and so follows one that is renamed."""

    relation: Relation
    selection: Selection

    @classmethod
    def read(cls, relation: Relation, data: QueryDict) -> "Address":
        available = columns.all_columns(relation)
        selection = read_selection(data, _usual_confidence(relation))
        selection = selection.by_reference(lambda wanted: columns.find(relation, available, wanted).reference)
        return cls(relation, selection)

    @classmethod
    def plain(cls, relation: Relation) -> "Address":
        return cls(relation, Selection(_usual_confidence(relation)))

    def shown(self, available: list[Column]) -> Selection:
        """With the page's own columns, if none were chosen."""
        if self.selection.columns is not None or not available:
            return self.selection
        return replace(self.selection, columns=[(each.reference, "") for each in available if each.shown])

    def but(self, **choices: Any) -> "Address":
        return Address(self.relation, replace(self.selection, **choices))

    def filter_of(self, column: Column) -> Filter:
        own = (each for each in self.selection.filters if each.column == column.reference)
        return next(own, Filter(column.reference))

    def with_filter(self, column: Column, **bounds: Any) -> "Address":
        """In the place of the column's present one. With no bounds, it has none."""
        others = [each for each in self.selection.filters if each.column != column.reference]
        return self.but(filters=[*others, Filter(column.reference, **bounds)] if bounds else others)

    def unfiltered(self) -> "Address":
        kept = self.selection
        plain = Selection(kept.min_confidence, kept.columns, kept.origin, filters=[])
        return Address(self.relation, replace(plain, sort=kept.sort, descending=kept.descending))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        selection = self.selection
        pairs = []
        if selection.min_confidence is None and self.relation.shows_model_rows:
            pairs.append(("rows", "approved"))
        elif selection.min_confidence != _usual_confidence(self.relation):
            pairs.append(("min_confidence", str(selection.min_confidence)))
        for name in _AS_THEY_ARE:
            value = getattr(selection, name)
            if value is not None and value is not False and value != "":
                pairs.append((name, "on" if value is True else str(value)))
        for each in selection.filters:
            pairs += [(f"is:{each.column}", value) for value in each.values]
            bounds = (("from", each.minimum), ("to", each.maximum))
            pairs += [(f"{end}:{each.column}", bound) for end, bound in bounds if bound]
        for own, name in selection.columns or ():
            pairs += [("column", own), (f"name:{own}", name)] if name else [("column", own)]
        return pairs

    @property
    def query(self) -> str:
        return urlencode(self.pairs, safe="@:")

    def url(self, view: str = "table", **more: Any) -> str:
        path = reverse(f"relations:{view}", args=[self.relation.project.pk, self.relation.key])
        query = urlencode([*self.pairs, *more.items()], safe="@:")
        return f"{path}?{query}" if query else path

    def download_url(self, file_format: str) -> str:
        """That address has defaults of its own, so this one says which rows it means."""
        path = reverse("relations:download", args=[self.relation.project.pk, self.relation.key, file_format])
        least = self.selection.min_confidence
        is_said = least is None or "min_confidence" in dict(self.pairs)
        return f"{path}?{self.query}" if is_said else f"{path}?min_confidence={least}&{self.query}"


def _usual_confidence(relation: Relation) -> float | None:
    return 0 if relation.shows_model_rows else None
