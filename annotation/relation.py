"""The corpus as a relation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, cast
from urllib.parse import urlencode, urlsplit

from django.contrib.auth.models import User
from django.http import Http404
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotation.engine import same_ads
from annotation.engine.rows.table import field_text
from annotation.models import DECIDED, RELATION, Ad, Corpus, State
from annotation.selectors.ad_rows import AdRow, ad_rows
from annotation.selectors.columns import columns_of, field_id
from annotation.selectors.excerpts import pieces
from annotation.selectors.schema import Schema
from annotation.services import attributes, jobs
from labelwright.files.ads.types import UNCHECKED, flattened
from labelwright.files.ads.writing import TAGGED_FORMATS
from labelwright.imports.models import Source
from labelwright.jobs.models import Job
from labelwright.projects.models import Project
from labelwright.relations.relation import Column, Context, Origin, Part, Relation, Row, rows_a_part
from labelwright.values.flags import Cell
from labelwright.values.rules import Rules
from labelwright.values.types import Value, as_text

if TYPE_CHECKING:
    from labelwright.imports.holdings import Places

_ADS_A_READ = 1000
_EMPTY = Cell()
_field_id = lru_cache(maxsize=1000)(field_id)


def relations(project: Project) -> Sequence[Relation]:
    corpus = Corpus.of(project)
    return [AdRelation(corpus)] if corpus.size else []


class AdRelation(Relation):
    key = RELATION
    shows_model_rows = True
    traced_by = "text"
    template = "annotation/table_head.html"
    states = {
        "person": gettext_lazy("Tagged by a person"),
        "model": gettext_lazy("Extracted by the model"),
        "none": gettext_lazy("With no row yet"),
        **{state.value: state.label for state in State if state not in {State.NEW, State.TAGGED}},
        "duplicate": gettext_lazy("Duplicate"),
    }
    plain_states = {"person", "model", "none"}

    def __init__(self, corpus: Corpus) -> None:
        self.project, self.corpus, self.name = corpus.project, corpus, corpus.project.name
        self.url = reverse_lazy("annotation:tag", args=[corpus.project_id])

    def columns(self) -> Sequence[Column]:
        return self._columns

    def counts(self) -> tuple[int, int]:
        return self.corpus.count_decided(), self.corpus.ads.exclude(state__in=DECIDED).with_a_row().count()

    @property
    def row_length(self) -> int:
        return max(self._source.present_holdings().values_list("file__row_length", flat=True), default=0)

    def parts(self) -> list[Part]:
        """A part is made again only when its own ads, or the files that hold them, have changed."""
        from labelwright.imports.holdings import in_spans

        return [
            Part(str(start), size, files) for start, size, files in in_spans(self._source, self._ads_a_part)
        ]

    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        for ads in self._read(part, ids):
            firsts = Ad.objects.filter(
                corpus=self.corpus, number__in=[ad.id for ad in ads if ad.id != ad.number]
            )
            by_number = {number: first for number, *first in firsts.values_list("number", "text", "extras")}
            for ad in ads:
                yield self._row(ad, _identity(*by_number.get(ad.id, (ad.text, ad.extras))), columns)

    def cells(self, part: Part, columns: Sequence[Column]) -> Iterator[tuple[int, Sequence[Cell]]]:
        if not all(column.own and column.id not in self._schema.maker.tied for column in columns):
            yield from super().cells(part, columns)
            return
        for ads in self._read(part, None):
            for ad in ads:
                yield ad.id, [self._schema.cell(column.id, ad.text, ad.spans) for column in columns]

    def set_rules(self, user: User, rules: Mapping[str, Rules], subject: str) -> None:
        attributes.set_rules(self.corpus, user, {int(pk): own for pk, own in rules.items()}, subject)

    def context(self, row: int, column: Column) -> Context:
        ad, attribute = self._ad(row), column.raw_of or column.id
        stored = self._schema.row_spans(ad)
        spans = [span for span in self._schema.engine_spans(stored) if span.attribute == attribute]
        review = (
            _("Review it, or send it back"),
            reverse("annotation:review_ad", args=[self.project.pk, ad.pk]),
        )
        candidates = self._schema.candidates(attribute, ad.text, stored) if column.own else []
        if column.own and attribute in self._schema.maker.tied:
            given = self._schema.maker.reader(attribute).of_field(self.corpus.fields_of(ad)).value
            candidates += [] if given is None or given in candidates else [given]
        return Context(
            [(words, span is not None) for words, span in pieces(ad.text, spans)],
            candidates,
            ad.tagging.note if ad.tagging else "",
            [review] if ad.tagging else [],
        )

    def candidates(self, rows: Sequence[int], column: Column) -> dict[int, Sequence[Value]]:
        found: dict[int, Sequence[Value]] = {}
        for start in range(0, len(rows), _ADS_A_READ):
            for ad in ad_rows(self.corpus.ads.of_rows(rows[start : start + _ADS_A_READ]), self._schema):
                found[ad.id] = self._schema.candidates(column.id, ad.text, ad.spans)
        return found

    def source_url(self, row: int, column: Column | None, back: str, then: str) -> str:
        query = {
            "ad": self._ad(row).pk,
            "from": f"table?{urlsplit(back).query}",
            "then": urlsplit(then).query,
        }
        if column and (column.own or column.raw_of):
            query["attribute"] = column.raw_of or column.id
        return f"{self.url}?{urlencode({name: value for name, value in query.items() if value})}"

    def count_missing(self) -> int:
        return self.corpus.size - sum(self.counts())

    def remark(self) -> str:
        left = self.count_missing()
        return ngettext("%d ad has no row yet.", "%d ads have no row yet.", left) % left if left else ""

    def other_downloads(self, query: str) -> list[tuple[str, str]]:
        return [(_("The whole training set"), reverse("annotation:training_set", args=[self.project.pk]))] + [
            (
                _("Tagged ads for %s") % each.title,
                reverse("annotation:export", args=[self.project.pk, key]) + f"?shown&{query}",
            )
            for key, each in TAGGED_FORMATS.items()
        ]

    def job(self) -> Job | None:
        found = filter(None, (jobs.latest(self.corpus, kind) for kind in (jobs.EXTRACT, jobs.EXTRACT_NEW)))
        return max(found, key=lambda job: (job.is_active, job.pk), default=None)

    @property
    def _source(self) -> Source:
        return cast(Source, self.corpus.source)

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self.corpus)

    @cached_property
    def _columns(self) -> list[Column]:
        return columns_of(self.corpus, self._schema)

    @cached_property
    def _places(self) -> "Places":
        from labelwright.imports.holdings import Places

        return Places(self._source)

    def _read(self, part: Part, ids: Collection[int] | None) -> Iterator[list[AdRow]]:
        first, last = int(part.key), int(part.key) + self._ads_a_part - 1
        ads = self.corpus.ads
        if ids is not None:
            yield ad_rows(ads.filter(number__range=(first, last)).of_rows(ids), self._schema)
            return
        for numbers in ads.ranges(_ADS_A_READ, first, last):
            yield ad_rows(ads.filter(number__range=numbers), self._schema)

    @cached_property
    def _ads_a_part(self) -> int:
        """Whatever the width: most cells are empty, and a new attribute must not make every part again."""
        return rows_a_part(1, self.row_length)

    def _ad(self, row: int) -> Ad:
        if ad := self.corpus.ads.with_spans().of_rows([row]).first():
            return ad
        raise Http404

    def _row(self, ad: AdRow, identity: str, columns: Sequence[Column]) -> Row:
        own_id, fields = same_ads.given_by(ad.extras, self.corpus.file_ids)
        flat = flattened(fields)
        row, is_decided = self._schema.row(ad.text, ad.spans, flat), ad.state in DECIDED
        others: dict[str, Value] = {_field_id(name): field_text(value) for name, value in flat.items()}
        others |= {
            "id": field_text(own_id),
            "extra": row.extra,
            "confidence": None if ad.confidence is None else Decimal(str(ad.confidence)),
            "text": ad.text,
            UNCHECKED: ad.unchecked or None,
            "tagged-by": "model" if ad.is_by_model else "person" if ad.has_row else None,
        }
        cells = row.cells | {
            key: Cell(value, as_text(value)) for key, value in others.items() if value is not None
        }
        file, line = self._places.get(ad.number) or ("", 0)
        kind = "person" if is_decided else "model" if ad.is_by_model else "" if ad.has_row else "none"
        origin = Origin(
            str(file),
            line,
            is_decided,
            ad.confidence,
            approver=ad.approver,
            identity=identity,
            states=" ".join([kind, ad.state, *["duplicate"] * ad.duplicate]),
            in_table=ad.has_row,
        )
        return Row(ad.id, origin, [cells.get(column.id, _EMPTY) for column in columns])


def _identity(text: str, extras: str) -> str:
    """Of the row's first version as it came, so that a later file's change does not make it another row."""
    own_id, fields = next(iter(same_ads.by_file(extras).values()), (None, {}))
    return repr([own_id, text, sorted(fields.items())])
