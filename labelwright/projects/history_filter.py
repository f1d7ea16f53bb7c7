"""History's filter, which offers the people and the kinds that the listed entries have."""

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _

from labelwright.projects.kinds import KINDS
from labelwright.projects.models import HistoryEntry


def _menu(label: str, choices: list) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False)


class HistoryFilter(forms.Form):
    def __init__(self, query: QueryDict, entries: QuerySet[HistoryEntry]) -> None:
        super().__init__(query)
        self._entries = entries
        self._keys_by_title: dict[str, list[str]] = {}
        for key in sorted(KINDS.keys() & set(entries.values_list("kind", flat=True).distinct())):
            self._keys_by_title.setdefault(str(KINDS[key].title), []).append(key)
        people = User.objects.filter(pk__in=entries.values("user")).order_by("username")
        titles = [(keys[0], title) for title, keys in sorted(self._keys_by_title.items())]
        self.fields = {
            "person": _menu(_("Person"), [("", _("Everyone")), *people.values_list("pk", "username")]),
            "kind": _menu(_("Kind of change"), [("", _("All changes")), *titles]),
        }

    def entries(self) -> QuerySet[HistoryEntry]:
        """None for a choice that is not offered, which the form then points out."""
        if not self.is_valid():
            return self._entries.none()
        found = self._entries
        if person := self.cleaned_data["person"]:
            found = found.filter(user=person)
        if key := self.cleaned_data["kind"]:
            found = found.filter(kind__in=self._keys_by_title[str(KINDS[key].title)])
        return found
