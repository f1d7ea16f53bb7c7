"""Writes a file's ads, and the tags and fields that it gives to known ads. None shows until it is present."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, Subquery
from django.utils.translation import gettext as _

from annotation.engine import same_ads
from annotation.engine.types import StoredSpan
from annotation.models import Ad, Amendment, Corpus, State, Suggestion, TaggedSpan, Tagging
from annotation.selectors.schema import Schema
from annotation.services.checklists import checklist_id
from labelwright.errors import LabelwrightError
from labelwright.files.ads import types
from labelwright.imports.importer import NumberedRow
from labelwright.imports.models import File
from labelwright.projects.inserting import insert

_LISTED_DUPLICATES = 50
_COLUMNS = (
    "corpus_id",
    "number",
    "first_number",
    "digest",
    "duplicate",
    "state",
    "revision",
    "text",
    "extras",
)
#: Each ad's id, and what the file says of it.
_Pairs = list[tuple[int, types.Ad]]


class Chunk(NamedTuple):
    #: With the `_COLUMNS` of each.
    new: list[tuple[Any, ...]]
    #: The known ads to which the file gives an id or fields.
    changed: list[Ad]
    with_tags: list[NumberedRow]


class AdWriter:
    """It keeps its counts in the file's `details`."""

    def __init__(self, corpus: Corpus, file: File, names: Sequence[str]) -> None:
        """`names` are the attributes that the file knows of. Its people cannot have looked for another."""
        self._corpus, self._file, self._names = corpus, file, names
        self._checklist_id = cache(lambda unchecked: checklist_id(corpus, self._checked(unchecked)))
        self._schema = Schema(corpus)
        self._attribute_named = cache(self._schema.named)
        self._other_files = corpus.file_ids.keys() - {file.replaces_id}
        file.details |= {"tagged": 0, "flagged": 0, "tagged_before": 0, "duplicates": 0, "remarks": []}

    def prepare(self, rows: Sequence[NumberedRow]) -> Chunk:
        """All that needs no lock. Write each result before preparing the next."""
        ads = Ad.objects.filter(corpus=self._corpus)
        given = {row.number: row.data for row in rows if not row.new and _has_extras(row.data)}
        changed = list(ads.filter(number__in=given).only("number", "extras"))
        for ad in changed:
            ad.extras = self._extras(ad.extras, given[ad.number])
        digests = {row.number: same_ads.digest_of(row.data.text) for row in rows if row.new}
        same = ads.filter(digest__in=set(digests.values()), duplicate=False)
        same = same.filter(self._corpus.present() | Q(number__gt=self._corpus.last_number))
        first = dict(same.values_list("digest", "number"))
        new = [self._new_ad(row, digests[row.number], first) for row in rows if row.new]
        return Chunk(
            new, changed, [row for row in rows if row.data.tagged or row.data.spans or row.data.fault]
        )

    def write(self, chunk: Chunk) -> None:
        insert(Ad, _COLUMNS, chunk.new)
        Ad.objects.bulk_update(chunk.changed, ["extras"])
        if chunk.with_tags:
            self._write_all_tags(chunk.with_tags)

    def _write_all_tags(self, rows: Sequence[NumberedRow]) -> None:
        ads = Ad.objects.filter(corpus=self._corpus, number__in=[row.number for row in rows])
        ids = dict(ads.values_list("number", "pk"))
        pairs = [(ids[row.number], row.data) for row in rows]
        new = {ids[row.number]: row.data for row in rows if row.new}
        Amendment.objects.bulk_create(
            Amendment(
                ad_id=ad_id,
                kind=Amendment.Kind.TAG,
                start=start,
                end=end,
                attribute_id=pk,
                meta=meta,
                person_id=self._file.created_by_id,
                file=self._file,
            )
            for ad_id, item in pairs
            if self._is_partial(item)
            for start, end, pk, meta in self._spans(item)
        )
        finished = [
            (ad_id, item)
            for ad_id, item in pairs
            if (item.tagged or item.fault) and not self._is_partial(item)
        ]
        self._write_taggings(finished)
        # Known ads take their tags when the file is present: see `services.files`.
        own = Tagging.objects.filter(ad=OuterRef("pk"))
        Ad.objects.filter(pk__in=[ad_id for ad_id, _item in finished if ad_id in new]).update(
            tagging=Subquery(own.values("pk")), state=Subquery(own.values("state")), revision=1
        )
        Suggestion.objects.bulk_create(
            Suggestion(ad_id=ad_id, spans=[[*span, None] for span in spans])
            for ad_id, item in new.items()
            if item.predicted and not item.fault and (spans := self._spans(item))
        )

    def _extras(self, stored: str, item: types.Ad) -> str:
        return (
            same_ads.with_file(stored, self._file.pk, (item.id, item.fields)) if _has_extras(item) else stored
        )

    def _checked(self, unchecked: Sequence[str]) -> set[int]:
        known, left = (
            {each.pk for each in map(self._attribute_named, names) if each}
            for names in (self._names, unchecked)
        )
        return known - left

    def _is_partial(self, item: types.Ad) -> bool:
        """It has tags, but nothing was looked for in it."""
        return item.tagged and bool(item.spans and item.unchecked) and not self._checked(item.unchecked)

    def _new_ad(self, row: NumberedRow, digest: int, first: dict[int, int]) -> tuple[Any, ...]:
        """A repeated text keeps its own row, with its id and fields, but is not queued."""
        details, same_as = self._file.details, first.setdefault(digest, row.number)
        if same_as != row.number:
            details["duplicates"] += 1
            if details["duplicates"] <= _LISTED_DUPLICATES:
                message = _("line %(line)d: The same text as ad %(number)d.")
                details["remarks"].append(message % {"line": row.line, "number": same_as})
        return (
            self._corpus.pk,
            row.number,
            row.first_number or None,
            digest,
            same_as != row.number,
            State.NEW.value,
            0,
            row.data.text,
            self._extras("", row.data),
        )

    def _write_taggings(self, pairs: _Pairs) -> None:
        """An ad whose tags are unsound comes in flagged, with the reason as its note."""
        by_hand = Q(file=None) & ~Q(state=State.SKIPPED)
        earlier = Tagging.objects.filter(by_hand | Q(file__in=self._other_files))
        worked_on = set(earlier.filter(ad__in=[ad_id for ad_id, _item in pairs]).values_list("ad", flat=True))
        file, taggings = self._file, []
        for ad_id, item in pairs:
            spans = self._spans(item)
            state = State.FLAGGED if item.fault else State.TAGGED if spans else State.EMPTY
            file.details[
                "tagged_before" if ad_id in worked_on else "flagged" if item.fault else "tagged"
            ] += 1
            tagging = Tagging(
                ad_id=ad_id, person_id=file.created_by_id, state=state, note=item.fault, file=file
            )
            tagging.own_spans, tagging.suggestions = spans, None if item.fault else []
            tagging.random = item.random or "random" in file.options
            tagging.checklist_id = self._checklist_id(item.unchecked)
            taggings.append(tagging)
        Tagging.objects.bulk_create(taggings)
        rows = ((tagging.pk, *span) for tagging in taggings for span in tagging.own_spans)
        insert(TaggedSpan, ["tagging_id", "start", "end", "attribute_id", "meta"], rows)

    def _spans(self, item: types.Ad) -> list[StoredSpan]:
        """Of spans that overlap, the first."""
        kept: list[StoredSpan] = []
        for span in item.spans:
            attribute = self._attribute_named(span.attribute)
            if attribute is None:
                raise LabelwrightError(_("“%s” was renamed or removed during the import.") % span.attribute)
            if not kept or kept[-1][1] <= span.start:
                kept.append([span.start, span.end, attribute.pk, span.meta])
        return kept


def _has_extras(item: types.Ad) -> bool:
    return item.id is not None or bool(item.fields)
