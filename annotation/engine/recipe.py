"""A recipe of ads: their attributes and the model, and applying it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np

from annotation.engine import ad_rows, same_ads
from annotation.engine.rows.attributes import AttributeRules, Conventions
from annotation.engine.rows.maker import Row, RowMaker
from annotation.engine.rows.sketches import ADS, sketch_rows
from annotation.engine.rows.table import field_text
from annotation.engine.tagger import Tagger
from labelwright.files import limits
from labelwright.files.ads import types
from labelwright.files.ads.reading import read_ads
from labelwright.later_files import telling
from labelwright.later_files.drift import drifts, in_words
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.reading_choices import as_options
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.sketches import Sketch
from labelwright.later_files.sources import Known
from labelwright.progress import Progress
from labelwright.recipes.applier import BaseApplier, Column, Read, Rows, Source, Taken
from labelwright.recipes.memory import MemoryRows
from labelwright.recipes.recipe import Recipe, parse
from labelwright.translation import gettext as _
from labelwright.values.flags import Cell
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType, Value, as_text


@dataclass(frozen=True)
class RecipeAttribute:
    #: As the conventions know it.
    id: str
    rules: AttributeRules
    guideline: str = ""


@dataclass(frozen=True)
class RecipeCorpus:
    attributes: list[RecipeAttribute]
    conventions: Conventions
    #: For each of the model's names, the id of its attribute, or None if that has been removed.
    model_names: dict[str, str | None]
    trained_on: int


@dataclass
class RecipeSeries:
    #: Of the rows of its last file.
    rows: list[Sketch]


class _Corpus(MemoryRows):
    """An ad is known by its text, unless its id or its fields say that it is another."""

    fixed = [ad_rows.TEXT]

    def begin(self, kind: RowKind[Any], series: int) -> None:
        super().begin(kind, series)
        self._free: dict[str, list[int]] = defaultdict(list)
        for number in np.argsort(self.holders() < 0, kind="stable").tolist():
            if number:
                self._free[self.rows[number].text].append(number)

    def known(self, rows: Sequence[types.Ad]) -> list[int]:
        numbers, taken = [], set[int]()
        for ad in rows:
            free = (each for each in self._free.get(ad.text, ()) if self.ids[each] not in taken)
            number = next(
                (
                    each
                    for each in free
                    if same_ads.fits((ad.id, ad.fields), (self.rows[each].id, self.rows[each].fields))
                ),
                0,
            )
            if number:
                self._free[ad.text].remove(number)
                taken.add(self.ids[number])
            numbers.append(number)
        return numbers

    def add(self, later: LaterFile, rows: Sequence[types.Ad]) -> np.ndarray:
        numbers = super().add(later, rows)
        for number, ad in zip(numbers.tolist(), rows, strict=True):
            if (old := self.rows[number]) is not ad:
                own_id, fields = same_ads.merged([(old.id, old.fields), (ad.id, ad.fields)])
                self.rows[number] = replace(ad if ad.tagged else old, id=own_id, fields=fields)
        return numbers


class Applier(BaseApplier):
    def __init__(self, recipe: Recipe, progress: Progress, *, suggested: bool = False) -> None:
        super().__init__(recipe, progress, suggested=suggested)
        self._own = parse(RecipeCorpus, recipe.details)
        limits.ATTRIBUTES.check(len(self._own.attributes), _("The recipe"))
        self._tagger = Tagger.from_bytes(recipe.model)
        self._maker = RowMaker({each.id: each.rules for each in self._own.attributes}, self._own.conventions)
        ids = {each: each for each in self._maker.rules if each not in self._own.model_names.values()}
        self._ids = ids | {name: self._own.model_names[name] for name in self._tagger.attributes}
        self._readers = {name: self._maker.reader(each) for name, each in self._ids.items() if each}
        self._corpus, self._taken = _Corpus(), list[Taken]()
        self.sources = [
            Source(each.known, parse(RecipeSeries, each.details), self._corpus, series)
            for series, each in enumerate(recipe.sources)
        ]

    def read(self, stream: BinaryIO, name: str, choices: Mapping[str, Any]) -> Read:
        reader = read_ads(stream, name, as_options(types.Options, choices))
        ads = [(ad.line, ad) for ad in reader.items() if isinstance(ad, types.Ad)]
        doubts = {option: doubt for option, doubt in reader.doubts.items() if option not in choices}
        return Read({"": ads} if ads else {}, reader.problems, doubts)

    def row_kind(self, source: Source, read: Read) -> ad_rows.AdRows:
        return ad_rows.AdRows()

    def unknown(self, file_name: str, name: str, rows: Sequence[Any]) -> Source:
        """The model reads any ad."""
        self.sources.append(
            Source(Known(file_name, [], []), RecipeSeries([]), self._corpus, len(self.sources))
        )
        return self.sources[-1]

    def take(self, taken: Taken) -> None:
        match = taken.later.match
        for note in telling.doubts(match):
            self.note(taken.path, note)
        self._taken.append(taken)

    def table(self) -> Rows:
        holders = self._corpus.holders()
        rows = self._rows(range(1, len(holders)))
        for taken in self._taken:
            numbers = taken.numbers[:: len(taken.numbers) // ADS + 1].tolist()
            sketches = sketch_rows(self._maker, [rows[number][0] for number in numbers])
            for each in drifts(taken.source.details.rows, sketches, {}):
                self.note(taken.path, in_words(each))
            taken.source.details.rows = sketches
        fields = list(
            dict.fromkeys(name for ad in self._corpus.rows[1:] for name in types.flattened(ad.fields))
        )
        has_ids = any(ad.id is not None for ad in self._corpus.rows[1:])
        return Rows(self._columns(has_ids, fields), self._cells(rows, holders, has_ids, fields))

    def _rows(self, numbers: Sequence[int]) -> dict[int, tuple[Row, float | None]]:
        """And each one's confidence. An ad that a person tagged keeps its tags, and has none."""
        ads = {number: self._corpus.rows[number] for number in numbers}
        fields = {number: types.flattened(ad.fields) for number, ad in ads.items()}
        named = {each.rules.name.casefold(): each.id for each in self._own.attributes}
        rows: dict[int, tuple[Row, float | None]] = {}
        for number, ad in ads.items():
            if ad.tagged:
                spans = [
                    span._replace(attribute=own)
                    for span in ad.spans
                    if (own := named.get(span.attribute.casefold()))
                ]
                rows[number] = self._maker.row(ad.text, spans, [1] * len(spans), fields[number]), None
        rest = [number for number in ads if number not in rows]
        given = [fields[number] for number in rest] if self._maker.tied else []
        guesses = self._tagger.predict(
            [ads[number].text for number in rest], self.progress, readers=self._readers, fields=given
        )
        for number, guess in zip(rest, guesses, strict=True):
            pairs = zip(guess.spans, guess.span_confidences, strict=True)
            kept = [
                (span._replace(attribute=own), round(chance, 3))
                for span, chance in pairs
                if (own := self._ids[span.attribute])
            ]
            spans, chances = [span for span, _chance in kept], [chance for _span, chance in kept]
            rows[number] = self._maker.row(ads[number].text, spans, chances, fields[number]), guess.confidence
        return rows

    def _columns(self, has_ids: bool, fields: Sequence[str]) -> list[Column]:
        columns = [_text("id")] * has_ids
        for rules in self._maker.rules.values():
            columns += [
                Column(rules.name, rules),
                *[_text(f"{rules.name}_raw")] * (rules.type != ColumnType.TEXT),
            ]
        confidence = Column("confidence", Rules("confidence", ColumnType.NUMBER))
        return [*columns, _text("extra"), confidence, *map(_text, ["text", *fields, "tagged_by"])]

    def _cells(
        self,
        rows: Mapping[int, tuple[Row, float | None]],
        holders: np.ndarray,
        has_ids: bool,
        fields: Sequence[str],
    ) -> Iterator[tuple[str, list[Cell]]]:
        lines = [dict(zip(each.numbers.tolist(), each.lines, strict=True)) for each in self._taken]
        for number in np.flatnonzero(holders >= 0).tolist():
            ad, (row, confidence), at = self._corpus.rows[number], rows[number], holders[number]
            own, flat = [_cell(field_text(ad.id))] * has_ids, types.flattened(ad.fields)
            for attribute, rules in self._maker.rules.items():
                cell = row.cells.get(attribute, Cell())
                own += [cell, *[_cell(cell.raw)] * (rules.type != ColumnType.TEXT)]
            others = [row.extra, None if confidence is None else Decimal(str(confidence)), ad.text]
            others += [*(field_text(flat.get(name)) for name in fields), "person" if ad.tagged else "model"]
            yield f"{self._taken[at].path}:{lines[at][number]}", [*own, *map(_cell, others)]


def _text(name: str) -> Column:
    return Column(name, Rules(name))


def _cell(value: Value) -> Cell:
    return Cell(value, as_text(value))
