import re
from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from annotation.engine.types import MODELS
from annotation.models import DECIDED, Ad, Attribute, Corpus
from annotation.selectors.schema import Schema
from annotation.services import amending, attributes, settings
from labelwright.files.ads.columns import TableColumn
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import Options
from labelwright.files.tables import TableOptions
from labelwright.imports.forms import ReadingForm
from labelwright.projects.access import visible_projects
from labelwright.projects.models import Role
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.web.forms import VersionForm

FORMATS = {
    "lines": _("An ad on each line"),
    "paragraphs": _("Ads between blank lines"),
    "table": _("A column of a table"),
    "json": _("JSON, doccano, Label Studio or Prodigy"),
    "conll": _("CoNLL"),
    "zip": _("A ZIP of text files"),
}
REPEATS = {
    "best": _("Keep the likeliest, and flag a close second"),
    "first": _("Keep the first"),
    "last": _("Keep the last"),
    "all": _("List them all (text)"),
    "sum": _("Add them up (numbers)"),
    "min": _("Keep the smallest (numbers)"),
    "max": _("Keep the largest (numbers)"),
}


class AdReadingForm(ReadingForm):
    """How to read a file of ads. Unbound, it keeps only the menus that bear on this file."""

    format = forms.ChoiceField(
        label=_("Format"), required=False, choices=[("", _("Automatic")), *FORMATS.items()]
    )
    column = forms.CharField(label=_("The ad is in"), required=False, strip=False, widget=forms.Select)
    offsets = forms.ChoiceField(
        label=_("Offsets count"),
        required=False,
        choices=[("", _("Automatic")), ("code-points", _("Code points")), ("utf-16", _("UTF-16 units"))],
    )
    random = forms.BooleanField(
        label=_("Its tagged ads were drawn at random"),
        help_text=_("Then they count towards the estimate of quality."),
        required=False,
    )
    field_order = ["format", "column"]

    def __init__(
        self, data: Any = None, *, reader: AdSource | None = None, chosen: Options | None = None
    ) -> None:
        chosen = chosen or Options()
        self.table = reader.table if isinstance(reader, TableColumn) else None
        shared = TableOptions(**{each.name: getattr(chosen, each.name) for each in fields(TableOptions)})
        super().__init__(data, table=self.table, options=shared)
        self.initial = asdict(chosen)
        columns = dict.fromkeys(filter(None, [*(reader.columns if reader else []), chosen.column]))
        self.fields["column"].widget.choices = [("", _("Automatic")), *((name, name) for name in columns)]
        if chosen.sheet and not self.table:
            self.fields["sheet"].widget.choices = [("", _("Automatic")), (chosen.sheet, chosen.sheet)]
        if reader:
            self._say_guess("format", FORMATS[reader.format])
            self._say_guess("column", reader.column)
            self._say_guess("encoding", reader.encoding)
            useless = {"column"} if len(columns) < 2 else set()
            useless |= set() if self.table else asdict(shared).keys() - {"encoding"}
            for name in useless - reader.doubts.keys():
                if not self.initial[name]:
                    self.fields.pop(name, None)

    def _say_guess(self, name: str, guess: Any) -> None:
        if guess and name in self.fields and not self.initial[name]:
            widget = self.fields[name].widget
            widget.choices = [("", f"{_('Automatic')}: {guess}"), *list(widget.choices)[1:]]


class NewAttributeForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, widget=forms.TextInput({"autofocus": True}))
    type = forms.ChoiceField(label=_("Type"), choices=TYPE_TITLES.items())

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())


class LinesField(forms.CharField):
    """A list, pasted with an entry on each line, or from a row of a spreadsheet."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 4}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line for line in super().clean(value).replace("\t", "\n").splitlines() if line.strip()]


class AttributeForm(NewAttributeForm, VersionForm):
    repeats = forms.ChoiceField(label=_("If an ad gives several values"), choices=list(REPEATS.items()))
    colour = forms.ChoiceField(label=_("Colour"), choices=Attribute.Colour.choices)
    key = forms.ChoiceField(label=_("Key"), required=False)
    guideline = forms.CharField(
        label=_("Guideline"),
        help_text=_("Shown in the tagger whenever the cursor is on this attribute."),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
    )

    values = LinesField(label=_("Values"), help_text=_("One on each line. Others are found too."))
    words = LinesField(label=_("Metadata words"), help_text=_("One on each line."))
    field = forms.ChoiceField(
        label=_("The file’s field for it"),
        help_text=_("It pre-tags its value, fills an empty cell, and flags a cell that says otherwise."),
        required=False,
    )

    def __init__(
        self, data: Any, schema: Schema, attribute: Attribute, version: int, fields: list[str]
    ) -> None:
        super().__init__(data, initial=vars(attribute) | {"version": version})
        taken = {other.key for other in schema.attributes if other != attribute}
        field: Any = self.fields["key"]
        field.choices = [("", _("None")), *((key, key) for key in attributes.KEYS if key not in taken)]
        # The one that is chosen stays on offer while its file is in the bin.
        names = dict.fromkeys(name for name in [*fields, attribute.field] if name not in ("", "id"))
        field = self.fields["field"]
        field.choices = [("", _("None")), *((name, name) for name in names)]
        if not names:
            del self.fields["field"]


class SettingsForm(VersionForm):
    goal_percent = forms.IntegerField(
        label=_("Share of the ads to tag, in percent"),
        help_text=_("A goal, not a limit. The Quality tab may tell you to stop sooner."),
        min_value=1,
        max_value=100,
    )
    double_percent = forms.IntegerField(
        label=_("Share of those to tag twice, in percent"),
        help_text=_(
            "From now on, a second person tags these without seeing the first one’s tags. See the Review tab."
        ),
        min_value=0,
        max_value=100,
    )
    annotator_fields = forms.MultipleChoiceField(
        label=_("Fields that annotators see"),
        help_text=_("Annotators see an ad’s text, and of its other fields only those that you tick."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    model_name = forms.ChoiceField(
        label=_("Model"),
        choices=[(name, format_lazy("{}: {}", name, _(text))) for name, text in MODELS.items()],
        widget=forms.RadioSelect,
    )
    decimal = forms.ChoiceField(
        label=_("The ads write numbers as"),
        help_text=_("Learnt from the first file."),
        required=False,
        choices=[(".", "1,250.50"), (",", "1.250,50"), ("", _("Either way"))],
        show_hidden_initial=True,
    )

    def __init__(self, data: Any, corpus: Corpus, version: int = 0) -> None:
        super().__init__(data, initial=settings.current(corpus) | {"version": version})
        # One that is ticked stays on offer while its file is in the bin.
        names = dict.fromkeys([*corpus.field_names(), *corpus.annotator_fields])
        field: Any = self.fields["annotator_fields"]
        field.choices = [(name, name) for name in names]
        if not names:
            field.widget = forms.MultipleHiddenInput()

    def clean(self) -> None:
        # An import learns it, which is no change in the history, so only a new choice is taken.
        if "decimal" not in self.changed_data:
            self.cleaned_data.pop("decimal", None)


class BorrowForm(forms.Form):
    project: forms.ModelChoiceField = forms.ModelChoiceField(None, label=_("Project"), empty_label=None)

    def __init__(self, data: Any, user: User, corpus: Corpus) -> None:
        super().__init__(data)
        tagged = Ad.objects.filter(corpus__project=OuterRef("pk"), state__in=DECIDED)
        projects = visible_projects(user, Role.ANALYST).filter(Exists(tagged)).exclude(pk=corpus.project_id)
        field: Any = self.fields["project"]
        field.queryset = projects.order_by("name", "pk")
        field.label_from_instance = lambda project: project.name


class SendBackForm(forms.Form):
    note = forms.CharField(label=_("Note"), max_length=2000)


class SearchForm(forms.Form):
    words = forms.CharField(label=_("Words"), max_length=200, required=False)
    after = forms.IntegerField(min_value=0, max_value=2**31 - 1, required=False)


class _OfAnAttribute(forms.Form):
    attribute: forms.ModelChoiceField = forms.ModelChoiceField(None, label=_("Attribute"))

    def __init__(self, data: Any, corpus: Corpus) -> None:
        super().__init__(data)
        field: Any = self.fields["attribute"]
        field.queryset = corpus.attributes.filter(active=True)


class AcrossForm(_OfAnAttribute):
    meta = forms.BooleanField(required=False)
    hits = forms.Field(widget=forms.MultipleHiddenInput, error_messages={"required": _("Tick at least one.")})

    def clean_hits(self) -> list[tuple[int, ...]]:
        """Each is an ad's id, a start and an end."""
        if not all(re.fullmatch(r"([0-9]{1,15}:){2}[0-9]{1,15}", hit) for hit in self.cleaned_data["hits"]):
            raise forms.ValidationError(_("The request was not understood. Reload the page."))
        return [tuple(map(int, hit.split(":"))) for hit in self.cleaned_data["hits"]]


class SuspectForm(forms.Form):
    ad = forms.IntegerField()
    start = forms.IntegerField()
    take = forms.BooleanField(required=False)
    place = forms.IntegerField(min_value=0, required=False)


class WordForm(_OfAnAttribute):
    words = forms.CharField(max_length=200)
    accept = forms.BooleanField(required=False)
    place = forms.IntegerField(min_value=0, required=False)


class UndoForm(forms.Form):
    subject = forms.ChoiceField(
        choices=[(page, page) for page in (amending.ACROSS, amending.SUSPECTS, attributes.WORDS)]
    )
