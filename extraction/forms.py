from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from extraction.engine import CONFIDENT, DEFAULT_MODEL, MODELS
from extraction.models import Column
from labelwright.errors import LabelwrightError
from labelwright.files import limits, schemas
from labelwright.imports.forms import ReadingForm
from labelwright.relations.column_types import TYPE_TITLES, describe_constraints
from labelwright.values.rules import BadRule
from labelwright.web.forms import VersionForm

MODEL_TITLES = {
    "site": _("By site (recommended)"),
    "maxent": _("Maximum entropy"),
    "skip-chain": _("Skip-chain CRF"),
    "mixed": _("Mixed skip-chain CRF"),
}


class TargetForm(VersionForm):
    name = forms.CharField(label=_("Name of the table"), max_length=200)


class ModelForm(VersionForm):
    model = forms.ChoiceField(
        label=_("Model"), choices=[(key, MODEL_TITLES[key]) for key in MODELS], initial=DEFAULT_MODEL
    )


class ColumnForm(forms.Form):
    id = forms.IntegerField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(label=_("Name"), max_length=schemas.LONGEST_NAME)
    type = forms.ChoiceField(label=_("Type"), choices=TYPE_TITLES.items(), initial="text")
    required = forms.BooleanField(label=_("Required"), required=False)
    repeats = forms.NullBooleanField(
        label=_("May repeat"),
        widget=forms.Select(choices=[("", _("Let the model tell")), (True, _("Yes")), (False, _("No"))]),
    )
    key = forms.BooleanField(label=pgettext_lazy("of a table", "Key"), required=False)
    drop_rules = forms.BooleanField(label=_("Drop these rules"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if field.label:
                field.widget.attrs["aria-label"] = field.label

    def clean(self) -> None:
        """A column keeps the rules that this page does not edit."""
        line = self.cleaned_data
        if self.errors or line.get("DELETE"):
            return
        kept = {} if line["drop_rules"] else self.initial.get("constraints", {})
        own = {part: line[part] for part in ("name", "type", "required", "repeats", "key")}
        try:
            line["column"] = schemas.Column(**own, **kept)
        except BadRule as error:
            self.add_error("type", str(error))

    @property
    def rules(self) -> str:
        return describe_constraints(self.initial.get("constraints", {}))


class BaseColumnFormSet(forms.BaseFormSet):
    def columns(self) -> list[tuple[int | None, schemas.Column]]:
        """Each with its id, if it has one, without blank and removed lines."""
        lines = (form.cleaned_data for form in self.forms if form.cleaned_data)
        return [(line["id"], line["column"]) for line in lines if not line.get("DELETE")]

    def clean(self) -> None:
        if not any(self.errors):
            try:
                schemas.check_names([column.name for _id, column in self.columns()])
            except LabelwrightError as error:
                raise forms.ValidationError(str(error)) from error


ColumnFormSet: Any = forms.formset_factory(
    ColumnForm,
    BaseColumnFormSet,
    extra=1,
    can_delete=True,
    can_delete_extra=False,
    max_num=limits.COLUMNS.default,
)


def _guessed(label: Any, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", _("Automatic")), *choices.items()])


class ValuesForm(ReadingForm):
    """The menus of a preview, with those for values that do not show how they are written."""

    decimal = _guessed(_("Numbers are written as"), {".": "1,250.50", ",": "1.250,50"})
    date_order = _guessed(_("Dates are written as"), {"dmy": "31/12/2024", "mdy": "12/31/2024"})

    def keep(self, *names: str) -> Self:
        """Drops the other menus, which do not bear on the file."""
        self.fields = {name: field for name, field in self.fields.items() if name in names}
        return self

    def drop(self, *names: str) -> Self:
        return self.keep(*self.fields.keys() - set(names))


class RecordsForm(ValuesForm):
    source = forms.CharField(
        label=_("Site"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": _("Named after the file")}),
    )
    selector = forms.CharField(
        label=_("CSS selector of a record"),
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": _("Found without help"), "spellcheck": "false"}),
    )

    field_order = ["source"]


class RelationForm(forms.Form):
    relation = forms.CharField(label=_("Table"), max_length=200)


class ChosenTableForm(forms.Form):
    file = forms.IntegerField(min_value=1, max_value=2**63 - 1)
    table = forms.CharField(required=False, strip=False)


class DatabaseTableForm(forms.Form):
    connection = forms.CharField(label=_("Connection"), max_length=200)
    table = forms.CharField(label=_("Table"), max_length=300)


class ThresholdForm(forms.Form):
    threshold = forms.FloatField(label=_("Confidence"), min_value=0, max_value=1, initial=CONFIDENT)


def posted_columns(
    data: Mapping[str, Any], prefix: str, numbers: Iterable[int], columns: Sequence[Column]
) -> dict[int, int | None]:
    """Reads the menus named prefix-N, for each N that was sent. Too many for a Form to be quick."""
    ids: dict[str, int | None] = {"": None, **{str(column.pk): column.pk for column in columns}}
    sent = {number: data[f"{prefix}-{number}"] for number in numbers if f"{prefix}-{number}" in data}
    if not ids.keys() >= set(sent.values()):
        raise LabelwrightError(str(_("The target's columns have changed. Reload the page.")))
    return {number: ids[value] for number, value in sent.items()}
