from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labeling.engine.evidence.options import QUERY_KINDS, RANGES, SOURCES, EvidenceOptions
from labeling.engine.options import MODELS, default_model
from labeling.models import LONGEST_NAME
from labelwright.web.forms import VersionForm


class ColumnNameForm(VersionForm):
    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME)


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


class SetupForm(VersionForm):
    only_own_names = forms.BooleanField(label=_("Choose only among my names"), required=False)
    language = forms.ChoiceField(
        label=_("Language of the names"),
        choices=[("auto", _("That of each table")), ("en", _("English")), ("pt", _("Portuguese"))],
    )
    model = forms.ChoiceField(label=_("Language model"), required=False)
    assignment = forms.ChoiceField(
        label=_("Choice of names"),
        choices=[("matched", _("Best for the whole table")), ("greedy", _("Greedily, as in the paper"))],
    )
    sources = forms.MultipleChoiceField(error_messages={"required": _("Choose at least one source.")})
    query = forms.ChoiceField(
        label=_("What is counted"), choices=[(key, _(text)) for key, text in QUERY_KINDS.items()]
    )
    values = _ranged("values", _("Values searched for, a column"))
    snippets = _ranged("snippets", _("Snippets read, a phrase"))
    list_length = _ranged("list_length", _("Names kept, a column"))

    def __init__(self, data: Any, *, choices: dict[str, Any], version: int, has_documents: bool) -> None:
        evidence = asdict(EvidenceOptions(**choices["sources"]))
        super().__init__(data, initial=choices | evidence | {"version": version})
        self._has_documents = has_documents
        fields: Any = self.fields
        fields["sources"].choices = [(key, key) for key, source in SOURCES.items() if source.enabled]
        fields["model"].choices = [
            ("", _("Default (%s)") % default_model()),
            *(
                (name, _("None: quick, but much less accurate") if name == "none" else name)
                for name in MODELS
            ),
        ]

    def clean_sources(self) -> list[str]:
        sources = self.cleaned_data["sources"]
        if "corpus" in sources and not self._has_documents:
            raise forms.ValidationError(_("Add some documents above before you choose them as evidence."))
        if sources == ["chat"]:
            raise forms.ValidationError(
                _("A chat endpoint only proposes names. Add a source that weighs them.")
            )
        return sources

    def choices(self) -> dict[str, Any]:
        """The fields of a Setup."""
        choices = dict(self.cleaned_data)
        del choices["version"]
        evidence = {name: choices.pop(name) for name in asdict(EvidenceOptions())}
        return choices | {"sources": evidence}
