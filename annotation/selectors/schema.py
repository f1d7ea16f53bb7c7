"""A corpus's attributes as they are now, and what they make of stored spans.

The engine knows an attribute by its id as text, so that renaming one changes nothing for it.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from annotation.engine.rows.attributes import Conventions
from annotation.engine.rows.maker import Row, RowMaker
from annotation.engine.types import StoredSpan, Suggestion
from annotation.models import Attribute, Corpus
from labelwright.files.ads.types import Span
from labelwright.values.flags import Cell
from labelwright.values.types import Value, as_text


class Schema:
    def __init__(self, corpus: Corpus) -> None:
        self.known = {attribute.pk: attribute for attribute in corpus.attributes.order_by("pk")}
        self.attributes = [attribute for attribute in self.known.values() if attribute.active]
        self.conventions = Conventions(**corpus.conventions)
        self.maker = RowMaker({str(each.pk): each.rules() for each in self.attributes}, self.conventions)

    def current(self, attribute_id: int) -> Attribute | None:
        """The attribute itself, or the one it was merged into; None once removed."""
        attribute = self.known.get(attribute_id)
        while attribute and attribute.merged_into_id:
            attribute = self.known[attribute.merged_into_id]
        return attribute if attribute and attribute.active else None

    def named(self, name: str) -> Attribute | None:
        """Whatever the letter case. The name of a merged attribute leads to the one that took it in."""
        for attribute in (*self.attributes, *self.known.values()):
            if attribute.name.casefold() == name.casefold() and self.current(attribute.pk):
                return self.current(attribute.pk)
        return None

    def visible(self, stored: Iterable[StoredSpan]) -> list[list[Any]]:
        """Without the spans of removed attributes, and with merged ones under their new id."""
        ids = self._current_ids
        return [[span[0], span[1], ids[span[2]], *span[3:]] for span in stored if span[2] in ids]

    @cached_property
    def _current_ids(self) -> dict[int, int]:
        return {pk: attribute.pk for pk in self.known if (attribute := self.current(pk))}

    @cached_property
    def _current_names(self) -> dict[int, str]:
        return {pk: str(current) for pk, current in self._current_ids.items()}

    def engine_spans(self, stored: Iterable[StoredSpan]) -> list[Span]:
        return [Span(start, end, str(pk), meta) for start, end, pk, meta, *_rest in self.visible(stored)]

    def named_spans(self, stored: Iterable[StoredSpan]) -> list[Span]:
        return [Span(s[0], s[1], self.known[s[2]].name, s[3]) for s in self.visible(stored)]

    def row(self, text: str, stored: Iterable[StoredSpan]) -> Row:
        return self.maker.row(text, *self._with_confidences(stored))

    def _with_confidences(self, stored: Iterable[StoredSpan]) -> tuple[list[Span], list[float]]:
        visible = self.visible(stored)
        confidences = list(map(_confidence, visible))
        return [Span(start, end, str(pk), meta) for start, end, pk, meta, *_rest in visible], confidences

    def cells(self, text: str, stored: Iterable[StoredSpan]) -> list[tuple[Attribute, Cell | None]]:
        cells = self.maker.cells(text, *self._with_confidences(stored))
        return [(attribute, cells.get(str(attribute.pk))) for attribute in self.attributes]

    def cell(self, attribute: str, text: str, stored: Iterable[StoredSpan]) -> Cell:
        """Of the other attributes' spans, only one that follows this one's matters: it ends a mention."""
        names, follows, spans, confidences = self._current_names, False, [], []
        for span in stored:
            name = names.get(span[2])
            if name and (follows or name == attribute):
                spans.append(Span(span[0], span[1], name, span[3]))
                confidences.append(_confidence(span))
                follows = name == attribute
        return self.maker.cell(attribute, text, spans, confidences)

    def candidates(self, attribute: str, text: str, stored: Iterable[StoredSpan]) -> list[Value]:
        return self.maker.candidates(attribute, text, *self._with_confidences(stored))


def _confidence(span: StoredSpan) -> float:
    """A person's span has none, nor has one that a file's model gave."""
    return span[4] if len(span) > 4 and span[4] is not None else 1


def shown(cell: Cell) -> str:
    if isinstance(cell.value, bool):
        return _("yes") if cell.value else _("no")
    return as_text(cell.value) or cell.raw


def stored_spans(suggestion: Suggestion, ids: dict[str, int]) -> list[list[Any]]:
    """`ids` gives the attribute for each of the model's own names."""
    pairs = zip(suggestion.spans, suggestion.span_confidences, strict=True)
    return [[s.start, s.end, ids[s.attribute], s.meta, round(confidence, 3)] for s, confidence in pairs]
