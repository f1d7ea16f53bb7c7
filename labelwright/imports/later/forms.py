"""The menus of a later file's preview."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter, ValidationError

from labelwright.imports.choices import AUTO, NEW, Choices
from labelwright.imports.later.recognising import Recognised
from labelwright.later_files import telling
from labelwright.later_files.columns import Followed, Proof
from labelwright.later_files.types import Mode

MODES = {Mode.ADD: _("Add the rows"), Mode.UPDATE: _("Update by key"), Mode.REPLACE: _("Replace the rows")}
_COLUMN = "column-"


class LaterForm(forms.Form):
    """Without `found`, it only offers the sources."""

    def __init__(
        self, sources: Sequence[tuple[str, str]], found: Recognised | None, *, auto_id: str, has_mode: bool
    ) -> None:
        super().__init__(auto_id=auto_id)
        self._key = found.key if found else []
        #: The menus of the columns share their options, which the page lists once.
        self.options_id, self.column_options = auto_id % "columns", list[tuple[str, Any]]()
        if sources:
            first = [("", _("Choose…"))] if found and found.is_asked else []
            chosen = NEW if not found else "" if found.is_asked else found.reference
            self._add(
                "of", _("Later file of"), [*first, (NEW, _("None: it is a first file")), *sources], chosen
            )
        if not found or found.is_asked:
            return
        known, columns = found.match.known, found.match.following.columns
        titles = [(each.name, known.title(each.name)) for each in known.sketches]
        if has_mode:
            self._add(
                "mode",
                _("Its rows"),
                [(mode.value, title) for mode, title in MODES.items()],
                found.mode.value,
            )
        if has_mode and found.mode != Mode.ADD:
            own = {each.known.name for each in columns if each.known}
            keys, key = [("", _("None")), *(pair for pair in titles if pair[0] in own)], [*found.key, "", ""]
            self._add("key", _("Key"), keys, key[0])
            self._add("second_key", _("Together with"), keys, key[1])
        for each in columns if found.match.kind.has_choices else ():
            may_be_renamed = each.proof == Proof.NEW and found.match.may_be_renamed
            if each.is_doubtful or may_be_renamed or each.proof == Proof.CHOSEN:
                self.column_options = self.column_options or [("", _("A new column")), *titles]
                self._add_column(each)

    def changed(self, before: Choices, shown: Choices, sent: Mapping[str, str]) -> Choices:
        """`shown` is what its menus stand for, and `sent` has one of them changed."""
        new = {
            name: sent[name]
            for name, field in self.fields.items()
            if sent.get(name, field.initial) != field.initial
            and cast(forms.ChoiceField, field).valid_value(sent[name])
        }
        if "of" in new:
            return Choices(new["of"] or AUTO)
        columns = {
            name.removeprefix(_COLUMN): known for name, known in new.items() if name.startswith(_COLUMN)
        }
        columns |= {
            own: known
            for own, known in before.columns.items()
            if own not in columns and (not known or known not in columns.values())
        }
        if not new.keys() & {"mode", "key", "second_key"}:
            return Choices(shown.of, before.mode, before.key, columns)
        now = {name: field.initial for name, field in self.fields.items()} | new
        key = [now["key"], now["second_key"]] if "key" in now else self._key
        return Choices(shown.of, Mode(now["mode"]), [each for each in dict.fromkeys(key) if each], columns)

    def _add_column(self, column: Followed) -> None:
        chosen = column.known.name if column.known else ""
        label = _("“%s” is") % telling.own_title(column)
        # A function, since a list would be copied for each menu.
        field = forms.ChoiceField(
            label=label, choices=lambda: self.column_options, initial=chosen, required=False
        )
        field.widget.choices = [pair for pair in self.column_options if pair[0] == chosen]
        field.widget.attrs["data-options"] = self.options_id
        self.fields[_COLUMN + column.own.name] = field

    def _add(self, name: str, label: Any, choices: Sequence[tuple[str, Any]], chosen: str) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, initial=chosen, required=False)


class ShownForm(forms.Form):
    """Takes back the `Choices` that a card showed, so that a file is imported only as it was seen."""

    later = forms.CharField(required=False)

    def clean_later(self) -> Choices | None:
        try:
            return TypeAdapter(Choices).validate_json(text) if (text := self.cleaned_data["later"]) else None
        except ValidationError as error:
            raise forms.ValidationError(_("Check the preview again.")) from error
