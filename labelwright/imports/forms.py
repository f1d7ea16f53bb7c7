"""The menus of a preview that say how to read a table."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labelwright.files.encodings import ENCODINGS
from labelwright.files.tables import FIRST_ROWS, SEPARATORS, TOTALS, Table, TableOptions


def _captions(choices: dict[str, str]) -> dict[str, Any]:
    return {value: _(caption) for value, caption in choices.items()}


class ReadingForm(forms.Form):
    """How to read a table. Each menu's first choice is the guess, and says what was guessed."""

    encoding = forms.ChoiceField(label=_("Encoding"), required=False)
    separator = forms.ChoiceField(label=_("Separator"), required=False)
    sheet = forms.CharField(label=_("Sheet"), required=False, strip=False, widget=forms.Select)
    first_row = forms.ChoiceField(label=_("First row"), required=False)
    start_line = forms.IntegerField(
        label=_("Starts on line"),
        required=False,
        min_value=1,
        widget=forms.NumberInput({"placeholder": _("Automatic")}),
    )
    totals = forms.ChoiceField(
        label=_("Totals and notes"),
        required=False,
        choices=lambda: [("", _("Automatic")), *_captions(TOTALS).items()],
    )

    def __init__(
        self,
        data: Any = None,
        *,
        table: Table | None = None,
        options: TableOptions | None = None,
        **kwargs: Any,
    ) -> None:
        options = options or TableOptions()
        super().__init__(data, initial=asdict(options), **kwargs)
        sheets = {name: name for name in table.sheets} if table else {}
        menus = {"encoding": _captions(ENCODINGS), "separator": _captions(SEPARATORS), "sheet": sheets}
        for name, choices in menus.items():
            chosen, guess = getattr(options, name), getattr(table, name, "")
            caption = str(_("Automatic"))
            if guess and not chosen:
                caption = f"{caption}: {choices.get(guess, guess)}"
            field: Any = self.fields[name]
            field.choices = field.widget.choices = [("", caption), *choices.items()]
            # With no table to go by, any choice may be the one that makes the file readable.
            useless = len(sheets) < 2 if name == "sheet" else table is not None and not guess
            if useless and not chosen and not self.is_bound:
                del self.fields[name]
        caption = str(_("Automatic"))
        if table is not None and not options.first_row:
            caption += f": {_(FIRST_ROWS['data' if table.header is None else 'header'])}"
        first_row: Any = self.fields["first_row"]
        first_row.choices = [("", caption), *_captions(FIRST_ROWS).items()]
