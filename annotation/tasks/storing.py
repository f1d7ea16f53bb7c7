"""Writes a file's ads, and the tags and fields that it gives to known ads. None shows until it is present."""

from collections.abc import Sequence
from functools import cache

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

_LISTED_DUPLICATES = 50
_Pairs = list[tuple[Ad, types.Ad]]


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

    def prepare(self, rows: Sequence[NumberedRow]) -> _Pairs:
        """All that needs no lock. Write each result before preparing the next."""
        ads = Ad.objects.filter(corpus=self._corpus)
        numbers = [row.number for row in rows if not row.new]
        known = {ad.number: ad for ad in ads.filter(number__in=numbers).only("number", "extras")}
        digests = {row.number: same_ads.digest_of(row.data.text) for row in rows if row.new}
        same = ads.filter(digest__in=set(digests.values()), duplicate=False)
        same = same.filter(self._corpus.present() | Q(number__gt=self._corpus.last_number))
        first = dict(same.values_list("digest", "number"))
        pairs = []
        for row in rows:
            ad = self._new_ad(row, digests[row.number], first) if row.new else known[row.number]
            if row.data.id is not None or row.data.fields:
                ad.extras = same_ads.with_file(ad.extras, self._file.pk, (row.data.id, row.data.fields))
            pairs.append((ad, row.data))
        return pairs

    def write(self, pairs: _Pairs) -> None:
        new = [(ad, item) for ad, item in pairs if not ad.pk]
        known = [(ad, item) for ad, item in pairs if ad.pk]
        Ad.objects.bulk_create(ad for ad, _item in new)
        Ad.objects.bulk_update([ad for ad, item in known if item.id is not None or item.fields], ["extras"])
        Amendment.objects.bulk_create(
            Amendment(
                ad=ad,
                kind=Amendment.Kind.TAG,
                start=start,
                end=end,
                attribute_id=pk,
                meta=meta,
                person_id=self._file.created_by_id,
                file=self._file,
            )
            for ad, item in pairs
            if self._is_partial(item)
            for start, end, pk, meta in self._spans(item)
        )
        finished = [
            (ad, item) for ad, item in pairs if (item.tagged or item.fault) and not self._is_partial(item)
        ]
        self._write_tags(finished)
        # Known ads take their tags when the file is present: see `services.files`.
        own = Tagging.objects.filter(ad=OuterRef("pk"))
        Ad.objects.filter(pk__in={ad.pk for ad, _item in new} & {ad.pk for ad, _item in finished}).update(
            tagging=Subquery(own.values("pk")), state=Subquery(own.values("state")), revision=1
        )
        Suggestion.objects.bulk_create(
            Suggestion(ad=ad, spans=[[*span, None] for span in spans])
            for ad, item in new
            if item.predicted and not item.fault and (spans := self._spans(item))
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

    def _new_ad(self, row: NumberedRow, digest: int, first: dict[int, int]) -> Ad:
        """A repeated text keeps its own row, with its id and fields, but is not queued."""
        details, same_as = self._file.details, first.setdefault(digest, row.number)
        if same_as != row.number:
            details["duplicates"] += 1
            if details["duplicates"] <= _LISTED_DUPLICATES:
                message = _("line %(line)d: The same text as ad %(number)d.")
                details["remarks"].append(message % {"line": row.line, "number": same_as})
        return Ad(
            corpus=self._corpus,
            number=row.number,
            first_number=row.first_number or None,
            digest=digest,
            duplicate=same_as != row.number,
            text=row.data.text,
        )

    def _write_tags(self, pairs: _Pairs) -> None:
        """An ad whose tags are unsound comes in flagged, with the reason as its note."""
        by_hand = Q(file=None) & ~Q(state=State.SKIPPED)
        earlier = Tagging.objects.filter(by_hand | Q(file__in=self._other_files))
        worked_on = set(earlier.filter(ad__in=[ad.pk for ad, _item in pairs]).values_list("ad", flat=True))
        file, taggings = self._file, []
        for ad, item in pairs:
            spans = self._spans(item)
            state = State.FLAGGED if item.fault else State.TAGGED if spans else State.EMPTY
            file.details[
                "tagged_before" if ad.pk in worked_on else "flagged" if item.fault else "tagged"
            ] += 1
            tagging = Tagging(ad=ad, person_id=file.created_by_id, state=state, note=item.fault, file=file)
            tagging.own_spans, tagging.suggestions = spans, None if item.fault else []
            tagging.random = item.random or "random" in file.options
            tagging.checklist_id = self._checklist_id(item.unchecked)
            taggings.append(tagging)
        Tagging.objects.bulk_create(taggings)
        TaggedSpan.objects.bulk_create(row for tagging in taggings for row in tagging.span_rows())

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
