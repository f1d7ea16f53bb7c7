from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labeling.engine.evidence.options import QUERY_KINDS, RANGES, other_sources
from labeling.engine.styles import STYLES
from labeling.models import LONGEST_NAME
from labelwright.learning.language_model import CHOICES, default_model
from labelwright.web.forms import VersionForm


class ColumnNameForm(VersionForm):
    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME)


class ConfidentForm(forms.Form):
    shown = forms.JSONField(required=False)

    def clean_shown(self) -> dict[int, str] | None:
        """Pairs of a column's id and its name."""
        name = ColumnNameForm.base_fields["name"]
        try:
            return (
                None
                if "shown" not in self.data
                else {int(pk): name.clean(each) for pk, each in self.cleaned_data["shown"] or ()}
            )
        except (TypeError, ValueError, OverflowError) as error:
            raise forms.ValidationError(forms.JSONField.default_error_messages["invalid"]) from error


class HeaderForm(VersionForm):
    line = forms.CharField(label=_("Header line"), strip=False, max_length=100_000)


class AboutForm(forms.Form):
    about = forms.CharField(label=_("What is this table about?"), max_length=LONGEST_NAME, required=False)


class NameListForm(forms.Form):
    lines = forms.CharField(
        label=_("A name on each line"),
        help_text=_("To prefer one name, give it a weight: artist = 3"),
        required=False,
        widget=forms.Textarea({"rows": 6}),
    )
    schema = forms.CharField(
        label=_("Or a CREATE TABLE, or a header row"),
        required=False,
        widget=forms.Textarea({"rows": 3, "class": "code"}),
    )
    file = forms.FileField(label=_("Or a file of any of those"), required=False)
    relation = forms.ChoiceField(label=_("Or the columns of another table"), required=False)
    weight = forms.FloatField(
        label=_("Preference"),
        help_text=_(
            "At 2 the evidence for these names counts double. At 1 they compete evenly with the model's own."
        ),
        initial=2,
        min_value=0.01,
        max_value=100,
    )

    def __init__(self, *args: Any, relations: list[tuple[str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["relation"].choices = [("", "—"), *relations]  # type: ignore[attr-defined]


def _ranged(name: str, label: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=RANGES[name][0], max_value=RANGES[name][1])


class SetupForm(forms.Form):
    """Each field is saved by itself, as soon as it changes."""

    only_own_names = forms.BooleanField(label=_("Choose only among my names"), required=False)
    style = forms.ChoiceField(label=_("Naming style"), choices=list(STYLES.items()))
    language = forms.ChoiceField(
        label=_("Language of the names"),
        choices=[("auto", _("That of each table")), ("en", _("English")), ("pt", _("Portuguese"))],
    )
    model = forms.ChoiceField(label=_("Language model"), required=False)
    assignment = forms.ChoiceField(
        label=_("Choice of names"),
        choices=[("matched", _("Best for the whole table")), ("greedy", _("Greedily, as in the paper"))],
    )
    query = forms.ChoiceField(
        label=_("What is counted"), choices=[(key, _(text)) for key, text in QUERY_KINDS.items()]
    )
    values = _ranged("values", _("Values searched for, a column"))
    snippets = _ranged("snippets", _("Snippets read, a phrase"))
    list_length = _ranged("list_length", _("Names kept, a column"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        fields["model"].choices = [
            ("", _("Default (%s)") % default_model()),
            *(
                (name, _("Off: quick, but much less accurate") if name == "none" else name)
                for name in CHOICES
            ),
        ]

    def only(self, name: str) -> "SetupForm":
        self.fields = {key: field for key, field in self.fields.items() if key == name}
        return self


class SourceForm(forms.Form):
    source = forms.ChoiceField(label=_("Evidence"))
    is_chosen = forms.BooleanField(required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        fields: Any = self.fields
        fields["source"].choices = [(each.key, each.key) for each in other_sources() if each.enabled]
