"""The corpus as a relation, with the same columns as `labelwright tag` writes, and as tagged ads."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, cast

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.engine.rows.table import Table
from annotation.models import BY_MODEL, DECIDED, HAS_ROW, Ad, Corpus
from annotation.selectors.schema import Schema
from labelwright.files.ads import types
from labelwright.files.ads.writing import TAGGED_FORMATS
from labelwright.files.writers.columns import Column
from labelwright.imports.models import Source
from labelwright.projects.models import Project
from labelwright.relations.relation import Origin, Relation, Row

if TYPE_CHECKING:
    from labelwright.imports.holdings import Places

_ADS_A_QUERY = 500


def relations(project: Project) -> Sequence[Relation]:
    corpus = Corpus.of(project)
    return [AdRelation(corpus)] if corpus.size else []


def file_ads(corpus: Corpus, *, everything: bool) -> Iterator[types.Ad]:
    """The ads that people decided; with `everything`, the model's and the untouched ones too."""
    schema = Schema(corpus)
    ads = corpus.ads if everything else corpus.ads.filter(state__in=DECIDED)
    for chunk in ads.with_spans().in_chunks(_ADS_A_QUERY, 1, corpus.last_number):
        yield from (_file_ad(corpus, ad, schema) for ad in chunk)


class AdRelation(Relation):
    key = "ads"
    has_flags = True

    def __init__(self, corpus: Corpus) -> None:
        self.name = corpus.project.name
        self.url = reverse("annotation:table", args=[corpus.project_id])
        self._corpus = corpus
        self._ads = corpus.ads.filter(HAS_ROW)

    def columns(self) -> Sequence[Column]:
        return self._table.columns()

    def count(self) -> int:
        return self._ads.count()

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        first = self._ads.order_by("number").values_list("number", flat=True)[start : start + 1].first()
        if first is not None:
            chunks = self._ads.with_spans().in_chunks(_ADS_A_QUERY, first, self._corpus.last_number)
            yield from map(self._row, islice(chain.from_iterable(chunks), stop and max(stop - start, 0)))

    def narrowed(self, min_confidence: float | None) -> Relation:
        narrow = AdRelation(self._corpus)
        if min_confidence is None:
            narrow._ads = self._corpus.ads.filter(state__in=DECIDED)
        elif min_confidence > 0:
            narrow._ads = self._ads.filter(
                Q(state__in=DECIDED) | (BY_MODEL & Q(suggestion__confidence__gte=min_confidence))
            )
        return narrow

    def remark(self) -> str:
        left = self._corpus.size - AdRelation(self._corpus).count()
        if not left:
            return ""
        return ngettext("%d ad has no row yet.", "%d ads have no row yet.", left) % left

    def other_downloads(self) -> list[tuple[str, str]]:
        return [
            (
                _("Tagged ads for %s") % each.title,
                reverse("annotation:export", args=[self._corpus.project_id, key]),
            )
            for key, each in TAGGED_FORMATS.items()
        ]

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self._corpus)

    @cached_property
    def _places(self) -> "Places":
        from labelwright.imports.holdings import Places

        return Places(cast(Source, self._corpus.source))

    @cached_property
    def _table(self) -> Table:
        files = list(self._corpus.files.values_list("details", flat=True))
        fields = dict.fromkeys(name for details in files for name in details["field_names"])
        return Table(self._schema.maker, any(each["has_ids"] for each in files), list(fields), ["tagged_by"])

    def _row(self, ad: Ad) -> Row:
        item = _file_ad(self._corpus, ad, self._schema)
        confidence = ad.confidence
        row = self._schema.row(ad.text, ad.row_spans())
        values = self._table.values(item, row, confidence, ["model" if ad.is_by_model else "person"])
        place = self._places.get(ad.number)
        source = _("%(file)s, line %(line)d") % {"file": place[0], "line": place[1]} if place else ""
        approver = ad.tagging.person.username if ad.tagging and ad.is_decided else ""
        identity = json.dumps([item.id, item.text, item.fields], sort_keys=True)
        origin = Origin(source, ad.is_decided, confidence, approver, identity)
        return Row(values, origin, flagged=self._table.flagged(row))


def _file_ad(corpus: Corpus, ad: Ad, schema: Schema) -> types.Ad:
    own_id, fields = ad.id_and_fields(corpus.file_ids)
    predicted = ad.has_row and not ad.is_decided
    spans = tuple(schema.named_spans(ad.row_spans()))
    return types.Ad(ad.text, spans, ad.is_decided, predicted, id=own_id, fields=fields)
