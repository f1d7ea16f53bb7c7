"""A corpus's attributes as they are now, and what they make of stored spans.

The engine knows an attribute by its id as text, so that renaming one changes nothing for it.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from annotation.engine.rows.attributes import LISTS, AttributeRules, Conventions
from annotation.engine.rows.maker import Fields, Row, RowMaker
from annotation.engine.types import Example, StoredSpan, Suggestion, with_suggestions
from annotation.models import Ad, Attribute, Corpus, Tagging
from labelwright.files.ads.types import Span
from labelwright.values.flags import Cell
from labelwright.values.types import Value, as_text


class Schema:
    def __init__(self, corpus: Corpus) -> None:
        self.known = {attribute.pk: attribute for attribute in corpus.attributes.order_by("pk")}
        self.attributes = [attribute for attribute in self.known.values() if attribute.active]
        self.conventions = Conventions(**corpus.conventions)
        self.maker = RowMaker({str(each.pk): self._rules(each) for each in self.attributes}, self.conventions)
        self._corpus = corpus
        self._unchecked: dict[int | None, list[Attribute]] = {}

    def _rules(self, attribute: Attribute) -> AttributeRules:
        """With the lists of those that were merged into it."""
        merged = [
            each for each in self.known.values() if each.merged_into_id and self.current(each.pk) == attribute
        ]
        lists: dict[str, Any] = {
            name: [w for each in (attribute, *merged) for w in getattr(each, name)] for name in LISTS
        }
        return replace(attribute.rules(), **lists) if merged else attribute.rules()

    def unchecked(self, checklist_id: int | None) -> list[Attribute]:
        """Whoever looked for one of two attributes that are now one has looked for that."""
        if checklist_id not in self._unchecked:
            self._unchecked = {None: self.attributes}
            for pk, ids in self._corpus.checklists.values_list("pk", "attribute_ids"):
                checked = {self._current_ids.get(each) for each in ids}
                self._unchecked[pk] = [each for each in self.attributes if each.pk not in checked]
        return self._unchecked[checklist_id]

    def open_checklists(self, attribute: Attribute | None = None) -> list[int]:
        """Those that lack this attribute, or any."""
        self.unchecked(None)
        lacking = {pk: own for pk, own in self._unchecked.items() if pk and own}
        return [pk for pk, own in lacking.items() if attribute is None or attribute in own]

    def unchecked_in(self, tagging: Tagging | None) -> list[Attribute]:
        """Nothing, until the person has ruled on the ad's suggestions: the whole row is the model's."""
        return self.unchecked(tagging.checklist_id) if tagging and tagging.suggestions is not None else []

    def spans_of(
        self, ad: Ad, tagging: Tagging | None, offered: list[StoredSpan] | None = None
    ) -> list[StoredSpan]:
        """The one rule for an ad's tags: people's own, with the suggestions that they left standing.

        For what they have not ruled on, those are the model's latest, or else those `offered`.
        """
        suggestions = ad.model_spans() if offered is None else offered
        if tagging is None or tagging.suggestions is None:
            own = ad.amended(tagging)
            return with_suggestions(own, suggestions) if own else suggestions
        ruled = with_suggestions(ad.amended(tagging), tagging.suggestions)
        unchecked = {each.pk for each in self.unchecked_in(tagging)} if suggestions else ()
        return with_suggestions(ruled, (s for s in suggestions if self._current_ids.get(s[2]) in unchecked))

    def row_spans(self, ad: Ad) -> list[StoredSpan]:
        return self.spans_of(ad, ad.tagging)

    def example(
        self, text: str, spans: Iterable[StoredSpan], checklist_id: int | None, *, random: bool = False
    ) -> Example:
        unchecked = frozenset(str(each.pk) for each in self.unchecked(checklist_id))
        return Example(text, self.engine_spans(spans), random, unchecked)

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
        names = self._current_names
        return [Span(span[0], span[1], names[span[2]], span[3]) for span in stored if span[2] in names]

    def named_spans(self, stored: Iterable[StoredSpan]) -> list[Span]:
        return [Span(s[0], s[1], self.known[s[2]].name, s[3]) for s in self.visible(stored)]

    def row(self, text: str, stored: Iterable[StoredSpan], fields: Fields) -> Row:
        return self.maker.row(text, *self._with_confidences(stored), fields)

    def _with_confidences(self, stored: Iterable[StoredSpan]) -> tuple[list[Span], list[float]]:
        names = self._current_names
        visible = [span for span in stored if span[2] in names]
        return self.engine_spans(visible), list(map(_confidence, visible))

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


def stored_spans(suggestion: Suggestion) -> list[StoredSpan]:
    pairs = zip(suggestion.spans, suggestion.span_confidences, strict=True)
    return [[start, end, int(name), meta, confidence] for (start, end, name, meta), confidence in pairs]
