from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from labelwright.linking import settings
from labelwright.linking.models import ORIGIN
from labelwright.linking.selectors import columns_of
from labelwright.relations.relation import Relation
from labelwright.values.types import ORDERED, TEXTUAL
from labelwright.web.forms import VersionForm

_COMPARED, _KEY, _IGNORED = "compared", "key", "ignored"


class PairForm(forms.Form):
    row = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    other = forms.IntegerField(min_value=0, max_value=2**63 - 1, required=False)
    verdict = forms.ChoiceField(choices=[("same", ""), ("different", "")])


class SettingsForm(VersionForm):
    def __init__(self, data: Any, base: Relation, now: dict[str, Any], sources: Sequence[str]) -> None:
        super().__init__(data, initial=now)
        self._columns = columns_of(base)
        named = [(each.id, each.name) for each in self._columns if each.type in TEXTUAL]
        self.fields["source"] = forms.ChoiceField(
            label=_("Each row is from"),
            choices=[
                ("", _("One list, which may have an item many times")),
                (ORIGIN, _("Its site or file")),
                *named,
            ],
            required=False,
            help_text=_("A site, or the list that a column names, is taken to have each item once."),
        )
        self.fields["comparison"] = forms.ChoiceField(
            label=_("Compare across the sources"),
            choices=[
                ("", _("No column")),
                *((each.id, each.name) for each in self._columns if each.type in ORDERED),
            ],
            required=False,
            help_text=format_html(
                '{} <a href="{}">{}</a>',
                _("A column of text is not offered here."),
                reverse("relations:table", args=[base.project.pk, base.key]),
                _("To make it a number or a date, click its name in the table."),
            ),
        )
        uses = [(_COMPARED, _("Compared")), (_KEY, _("Key")), (_IGNORED, _("Ignored"))]
        #: Every column has these rules, so the page lists them once.
        self.source_rules = settings.rules_of_sources(sources)
        for column in self._columns:
            use = next((each for each in (_KEY, _IGNORED) if column.id in now[each]), _COMPARED)
            rule = settings.rule_of(column, now["merge"])
            rules = dict(settings.rules_for(column, sources))
            rules.setdefault(rule, rule)
            for name, label, choices, initial in (
                ("use", _("In linking"), uses, use),
                ("merge", _("An item's value"), list(rules.items()), rule),
            ):
                widget = forms.Select({"aria-label": f"{column.name}: {label}"})
                self.fields[f"{name}-{column.id}"] = forms.ChoiceField(
                    label=column.name, choices=choices, initial=initial, widget=widget
                )
            menu = self[f"merge-{column.id}"]
            shared = dict(self.source_rules).keys() - {menu.value()}
            menu.field.widget.choices = [pair for pair in rules.items() if pair[0] not in shared]
            menu.field.widget.attrs["data-options"] = "source-rules"

    def lines(self) -> Iterator[tuple[str, forms.BoundField, forms.BoundField]]:
        return ((each.name, self[f"use-{each.id}"], self[f"merge-{each.id}"]) for each in self._columns)

    def settings(self) -> dict[str, Any]:
        given, ids = self.cleaned_data, [column.id for column in self._columns]
        uses = {use: [own for own in ids if given[f"use-{own}"] == use] for use in (_KEY, _IGNORED)}
        merge = {own: given[f"merge-{own}"] for own in ids}
        return {"source": given["source"], "comparison": given["comparison"], "merge": merge, **uses}
