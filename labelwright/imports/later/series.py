"""The files of one source that follow one another, and what is known of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from labelwright.imports import matching
from labelwright.imports.later.importer import Described, LaterImporter
from labelwright.imports.models import PENDING, Holding, RecipeSource, Source, State
from labelwright.later_files.sketches import Sketch, sampled, sketch
from labelwright.later_files.sources import Known

_PACKED = ("packed_numbers", "packed_lines", "packed_versions", "packed_ids")
_NAMES_KEPT = 12


@dataclass
class Series:
    importer: LaterImporter
    source: Source
    number: int
    #: Of the files that are whole, present or not. The oldest first.
    holdings: Sequence[Holding]
    recipe: RecipeSource | None

    @property
    def reference(self) -> str:
        return f"{self.source.pk}:{self.number}"

    @property
    def present(self) -> list[Holding]:
        return [each for each in self.holdings if each.file.state == State.PRESENT]

    @cached_property
    def last(self) -> Holding | None:
        """The file that the next is compared with."""
        own = [each for each in self.holdings if each.file_id == self.importer.file.replaces_id]
        return next(reversed(own or self.present or ([] if self.recipe else self.holdings)), None)

    @cached_property
    def described(self) -> Described:
        return self.importer.described(self.source)

    @property
    def name(self) -> str:
        if name := self.importer.source_names.get(self.source.pk):
            return name
        return str(self.recipe.known["name"] if self.recipe else (self.present or self.holdings)[0].file)

    @property
    def file_names(self) -> list[str]:
        earlier = self.recipe.known["file_names"] if self.recipe else []
        return [*earlier, *(each.file.own_name for each in self.holdings)][-_NAMES_KEPT:]

    @property
    def reading(self) -> dict[str, Any]:
        return self.last.file.options if self.last else self.recipe.known["reading"] if self.recipe else {}

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        """By column, all that it has had. The last file's columns come first, in its order."""
        found: dict[str, list[str]] = {name: [] for name in self.columns_of(self.last)} if self.last else {}
        for each in self.recipe.known["sketches"] if self.recipe else ():
            found.setdefault(each["name"], []).extend(each["headers"])
        for holding in self.holdings:
            for name, header in self.columns_of(holding).items():
                found.setdefault(name, []).append(header)
        return found

    def columns_of(self, holding: Holding) -> dict[str, str]:
        return columns_of(self.importer, holding)

    @cached_property
    def known(self) -> Known:
        known = Known.from_json(self.recipe.known) if self.recipe else Known("", [], [])
        if chosen := next((each for each in reversed(self.present) if each.mode), None):
            known = replace(known, mode=chosen.mode, key=chosen.key)
        if self.last:
            known = replace(known, sketches=self._sketches(self.last), reading=self.reading)
        titles = {name: next(filter(None, reversed(own)), name) for name, own in self.headers.items()}
        titles |= self.described.titles
        return replace(known, name=self.name, file_names=self.file_names, titles=titles)

    def _sketches(self, holding: Holding) -> list[Sketch]:
        numbers = matching.as_array(holding.packed_numbers)
        numbers = numbers[sampled(len(numbers))]
        rows = dict(self.importer.stored_fields(self.source, sorted(numbers.tolist())))
        return sketch(self.headers, [rows[number] for number in numbers.tolist()], self.described.rules)


def columns_of(importer: LaterImporter, holding: Holding) -> dict[str, str]:
    """Those of a source's first file are looked up once."""
    if not holding.columns:
        holding.columns = list(importer.stored_columns(holding).items())
        holding.save(update_fields=["columns"])
    return dict(holding.columns)


def of_project(importer: LaterImporter, source: Source | None = None) -> list[Series]:
    """All of the importer's kind, or of this source. The one with the newest file is the last."""
    where = {"source": source} if source else {"source__project": importer.project}
    whole = Holding.objects.filter(file__kind=importer.file.kind, **where)
    whole = whole.exclude(file__state__in=[*PENDING, State.DISCARDED]).exclude(file=importer.file.pk)
    recipes = RecipeSource.objects.filter(**where).select_related("source").order_by("pk")
    found = {
        (each.source_id, each.series): Series(importer, each.source, each.series, [], each)
        for each in recipes
    }
    listed = whole.select_related("source", "file").defer(*_PACKED, "file__problems", "file__comparison")
    for holding in listed.order_by("turn", "file_id"):
        new = Series(importer, holding.source, holding.series, [], None)
        series = found.setdefault((holding.source_id, holding.series), new)
        series.holdings = [*series.holdings, holding]
    return sorted(found.values(), key=lambda each: max((own.file_id for own in each.holdings), default=0))
