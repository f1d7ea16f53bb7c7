"""Writes a file's ads to the database, beyond the corpus's size, where nobody sees them yet."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from annotation.models import Ad, Batch, Corpus, Pick, State, Suggestion, TaggedSpan, Tagging
from annotation.selectors.schema import Schema
from labelwright.errors import LabelwrightError
from labelwright.files.ads import types
from labelwright.values.text import fold

_LISTED_DUPLICATES = 50
_ADS_A_QUERY = 500


def digest_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def _as_json(own_id: str | int | None, fields: dict[str, Any]) -> str:
    return json.dumps([own_id, fields], ensure_ascii=False) if fields or own_id is not None else ""


class AdWriter:
    """An ad that an earlier file brought, with the same text and no other id or values, is not added again.

    Any other repeated text keeps its own row, with its id and fields, but is never queued.
    """

    def __init__(self, corpus: Corpus, batch: Batch, user: User) -> None:
        self.counts = Counter[str]()
        self.remarks: list[str] = []
        self._corpus, self._batch, self._user = corpus, batch, user
        self._schema = Schema(corpus)
        self._attribute_named = cache(self._schema.named)
        self._known_with_tags: dict[int, types.Ad] = {}
        self._known_with_extras: dict[int, tuple[str | int | None, dict[str, Any]]] = {}

    def prepare(self, items: Sequence[types.Ad]) -> list[tuple[Ad, types.Ad]]:
        """All that needs no lock. Write each result before preparing the next."""
        first, earlier = self._same_texts(items)
        added = []
        for item in items:
            if any(self._joins(item, known) for known in earlier[item.text]):
                continue
            ad = self._new_ad(item, first.get(item.text))
            first.setdefault(item.text, ad.number)
            added.append((ad, item))
        return added

    def write(self, added: list[tuple[Ad, types.Ad]]) -> None:
        Ad.objects.bulk_create(ad for ad, _item in added)
        self._write_tags([(ad, item) for ad, item in added if item.tagged or item.fault])
        Suggestion.objects.bulk_create(
            Suggestion(ad=ad, spans=[[*span, None] for span in spans], values=self._values(ad, spans))
            for ad, item in added
            if item.predicted and not item.fault and (spans := self._spans(item))
        )

    def enrich_known_ads(self) -> None:
        """Gives the earlier ads the id and fields that they lack and, if nobody touched them, the tags."""
        fuller = [Ad(pk=pk, extras=_as_json(*extras)) for pk, extras in self._known_with_extras.items()]
        Ad.objects.bulk_update(fuller, ["extras"], batch_size=_ADS_A_QUERY)
        ids, tagged = list(self._known_with_tags), 0
        for start in range(0, len(ids), _ADS_A_QUERY):
            ads = list(
                Ad.objects.filter(pk__in=ids[start : start + _ADS_A_QUERY], tagging=None).order_by("pk")
            )
            Tagging.objects.filter(ad__in=ads).delete()  # Those of a file in the bin give way.
            self._write_tags([(ad, self._known_with_tags[ad.pk]) for ad in ads])
            Pick.objects.filter(ad__in=ads).delete()
            tagged += len(ads)
        self.counts["tagged_before"] = len(ids) - tagged

    def _joins(self, item: types.Ad, known: Ad) -> bool:
        """Takes the item as the earlier ad itself, unless its id or a field says otherwise."""
        own_id, fields = self._known_with_extras.get(known.pk) or known.id_and_fields()
        other_id = own_id is not None and item.id is not None and str(own_id) != str(item.id)
        if other_id or any(fields.get(name, value) != value for name, value in item.fields.items()):
            return False
        self.counts["known"] += 1
        joined = item.id if own_id is None else own_id, fields | item.fields
        if joined != (own_id, fields):
            self._known_with_extras[known.pk] = joined
        if item.tagged or item.fault:
            self._known_with_tags[known.pk] = item
        return True

    def _same_texts(self, items: Sequence[types.Ad]) -> tuple[dict[str, int], dict[str, list[Ad]]]:
        """For each text: the number of the first ad with it, and the earlier files' ads with it."""
        found = Ad.objects.filter(corpus=self._corpus, digest__in={digest_of(item.text) for item in items})
        found = found.exclude(batch__in=self._corpus.removed_batches)
        first = dict(found.filter(duplicate=False).values_list("text", "number"))
        earlier: dict[str, list[Ad]] = defaultdict(list)
        for ad in found.only("text", "extras", "number") if self._corpus.size else []:
            if ad.number <= self._corpus.last_number:
                earlier[ad.text].append(ad)
        return first, earlier

    def _new_ad(self, item: types.Ad, same_as: int | None) -> Ad:
        self.counts.update(added=1, duplicates=same_as is not None)
        if same_as and self.counts["duplicates"] <= _LISTED_DUPLICATES:
            message = _("line %(line)d: The same text as ad %(number)d.")
            self.remarks.append(message % {"line": item.line, "number": same_as})
        return Ad(
            corpus=self._corpus,
            batch=self._batch,
            number=self._corpus.last_number + self.counts["added"],
            line=item.line,
            digest=digest_of(item.text),
            duplicate=same_as is not None,
            text=item.text,
            folded_text=fold(item.text),
            extras=_as_json(item.id, item.fields),
        )

    def _write_tags(self, pairs: list[tuple[Ad, types.Ad]]) -> None:
        """An ad whose tags are unsound comes in flagged, with the reason as its note."""
        if not pairs:
            return
        taggings = []
        for ad, item in pairs:
            spans = self._spans(item)
            state = State.FLAGGED if item.fault else State.TAGGED if spans else State.EMPTY
            self.counts["flagged" if item.fault else "tagged"] += 1
            tagging = Tagging(ad=ad, person=self._user, state=state, note=item.fault, batch=self._batch)
            tagging.random, tagging.values = self._batch.random, self._values(ad, spans)
            tagging.own_spans, tagging.suggestions = spans, None if item.fault else []
            taggings.append((tagging, spans))
        Tagging.objects.bulk_create(tagging for tagging, _spans in taggings)
        TaggedSpan.objects.bulk_create(row for tagging, _spans in taggings for row in tagging.span_rows())
        own = Tagging.objects.filter(ad=OuterRef("pk"), person=self._user)
        Ad.objects.filter(pk__in=[ad.pk for ad, _item in pairs]).update(
            tagging=Subquery(own.values("pk")), state=Subquery(own.values("state")), revision=1
        )

    def _spans(self, item: types.Ad) -> list[list[Any]]:
        """Of spans that overlap, the first."""
        kept: list[list[Any]] = []
        for span in item.spans:
            attribute = self._attribute_named(span.attribute)
            if attribute is None:
                raise LabelwrightError(_("“%s” was renamed or removed during the import.") % span.attribute)
            if not kept or kept[-1][1] <= span.start:
                kept.append([span.start, span.end, attribute.pk, span.meta])
        return kept

    def _values(self, ad: Ad, spans: list[list[Any]]) -> dict[str, str | float]:
        return self._schema.filter_values(ad.text, spans)
