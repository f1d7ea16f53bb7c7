"""How a file of ads is previewed and imported. It is read twice: to find its labels, and to write it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.engine import ad_rows, same_ads
from annotation.engine.rows.attributes import LISTS, AttributeRules, Conventions, guess_rules
from annotation.engine.types import Example
from annotation.forms import AdReadingForm
from annotation.models import DECIDED, Ad, Amendment, Attribute, Corpus, Tagging
from annotation.selectors.excerpts import Piece, field_lines, pieces
from annotation.selectors.loading import in_slices
from annotation.selectors.numbering import AdNumbering
from annotation.selectors.schema import Schema
from annotation.services import attributes, files
from annotation.tasks.storing import AdWriter, Chunk
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.ads import types
from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.source import AdSource
from labelwright.imports.importer import NumberedRow, Preview, Row
from labelwright.imports.later.importer import Described, Item, LaterImporter
from labelwright.imports.models import Holding, Source
from labelwright.later_files.types import Fields
from labelwright.projects.uploads import open_upload
from labelwright.relations.rules import as_stored

_SAMPLE = 500
_LONGEST_NAME = 100
_ADS_PREVIEWED, _ADS_SHOWN, _CHARACTERS_SHOWN = 200, 6, 400


@dataclass
class _Contents:
    ads: int = 0
    has_ids: bool = False
    labels: Counter[str] = field(default_factory=Counter)
    field_names: dict[str, None] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    described: Sequence[types.Described] = ()


class AdImporter(LaterImporter):
    fixed = [ad_rows.TEXT]
    if_unproved = gettext_lazy("They are taken as they stand.")
    form = AdReadingForm
    rows_a_chunk = 500
    styles = ["annotation/pages.css"]

    _writer: AdWriter

    def preview(self) -> Preview:
        reader = self._open()
        ads = [item for item in islice(reader.items(), _ADS_PREVIEWED) if isinstance(item, types.Ad)]
        form = AdReadingForm(reader=reader, chosen=reader.options)
        if reader.attributes or not any(ad.tagged for ad in ads):
            del form.fields["random"]
        if reader.format not in ("json", "zip") and not any(ad.spans for ad in ads):
            form.fields.pop("offsets")
        shown = [(ad.line, _excerpt(ad), field_lines(ad.id, ad.fields)) for ad in ads[:_ADS_SHOWN]]
        return Preview(
            form,
            "annotation/first_ads.html" if ads else "",
            {"ads": shown},
            doubts=reader.doubts,
            problems=list(reader.problems),
            sheets=form.table.sheets if form.table else (),
            sheet=form.table.sheet if form.table else "",
            error="" if ads else _("The file holds no ads, as it is read now."),
        )

    def read(self) -> Iterator[Row]:
        contents, source = self._scan(), self.source()
        corpus = Corpus.of(self.project)
        self.file.details = {"has_ids": contents.has_ids, "field_names": list(contents.field_names)}
        if self.later:
            later = self.later[""][1]
            names = [later.names.get(name, name) for name in contents.field_names]
            kept = [name for name in later.stored_columns() if name not in {ad_rows.ID, ad_rows.TEXT, *names}]
            self.file.details["field_names"] = names + kept
        with self.saving():
            corpus.lock()
            if not corpus.size and not corpus.borrowed_model:
                corpus.conventions = asdict(Conventions.learn(contents.texts))
                corpus.save(update_fields=["conventions"])
            self.file.details["new_attributes"] = _add_attributes(corpus, contents)
            self.file.save(update_fields=["details"])
        self._writer = AdWriter(
            corpus, self.file, [*(each.rules.name for each in contents.described), *contents.labels]
        )
        reader, numbering = self._open(), AdNumbering(corpus, source, self.file)
        ads = (item for item in reader.items() if isinstance(item, types.Ad))
        while chunk := list(islice(ads, self.rows_a_chunk)):
            numbers = [0] * len(chunk) if self.later else numbering.take(chunk)
            for ad, number in zip(self.arranged("", chunk), numbers, strict=True):
                yield Row(ad.line, ad.text, ad, known=number)
        self.report(reader.problems)

    def items(self) -> Iterator[Item]:
        return (Item("", ad.line, ad) for ad in self._open().items() if isinstance(ad, types.Ad))

    def row_kind(self, source: Source | None) -> ad_rows.AdRows:
        return ad_rows.AdRows()

    def numbering(self, source: Source) -> Callable[[Sequence[types.Ad]], list[int]]:
        return AdNumbering(Corpus.of(self.project), source, self.file).take

    def stored_fields(self, source: Source, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        corpus = Corpus.of(self.project)
        ads = Ad.objects.filter(corpus=corpus).values_list("number", "text", "extras")
        for number, text, extras in (ad for some in in_slices(numbers) for ad in ads.filter(number__in=some)):
            own_id, fields = same_ads.given_by(extras, corpus.file_ids)
            if own_id is None and not fields:  # Its files are in the bin.
                own_id, fields = same_ads.merged(same_ads.by_file(extras).values())
            yield number, ad_rows.fields_of(own_id, text, fields)

    def stored_columns(self, holding: Holding) -> dict[str, str]:
        return ad_rows.columns_of(holding.file.details["has_ids"], holding.file.details["field_names"])

    def described(self, source: Source) -> Described:
        return Described({}, {})

    def count_worked_on(self, source: Source, numbers: Sequence[int]) -> int:
        decided = Corpus.of(self.project).ads.filter(state__in=DECIDED)
        return len(set(decided.values_list("number", flat=True)).intersection(numbers)) if numbers else 0

    def new_series(self) -> int:
        return self.file.pk

    def choose_source(self, name: str) -> Source:
        corpus = Corpus.of(self.project)
        if corpus.source is None:
            corpus.source = Source.objects.create(project=self.project)
            corpus.save(update_fields=["source"])
        return corpus.source

    def prepare(self, source: Source, rows: list[NumberedRow]) -> Chunk:
        return self._writer.prepare(rows)

    def store(self, source: Source, rows: Chunk) -> None:
        self._writer.write(rows)

    def discard(self, source: Source) -> None:
        corpus = Corpus.of(self.project)
        ads = Ad.objects.filter(corpus=corpus)
        self.delete(ads.filter(number__gt=source.last_number))
        self.delete(Tagging.objects.filter(file=self.file))
        self.delete(Amendment.objects.filter(file=self.file))
        given = ads.filter(extras__contains=f'"{self.file.pk}": [').only("extras")
        for chunk in given.in_chunks(self.rows_a_chunk, 1, source.last_number):
            for ad in chunk:
                ad.extras = same_ads.with_file(ad.extras, self.file.pk, (None, {}))
            with self.saving():
                Ad.objects.bulk_update(chunk, ["extras"])
        with self.saving():
            attributes.delete_unused(corpus, self.file.details.get("new_attributes", []))

    def changed(self, user: User) -> None:
        files.update_corpus(self.file, user)

    def _open(self) -> AdSource:
        upload = self.file.upload
        return read_ads(open_upload(upload), upload.name, self.file.options_as(types.Options))

    def _scan(self) -> _Contents:
        contents, reader, step = _Contents(), self._open(), _("Checking %s") % self.file
        for ad in reader.items():
            if not isinstance(ad, types.Ad):
                continue
            contents.ads += 1
            self.run.progress(step, contents.ads)
            contents.has_ids |= ad.id is not None
            contents.labels.update(span.attribute for span in ad.spans)
            contents.labels.update(dict.fromkeys(ad.unchecked, 0))
            contents.field_names |= dict.fromkeys(types.flattened(ad.fields) if ad.fields else ())
            if contents.ads <= _SAMPLE:
                contents.texts.append(ad.text)
            if ad.spans and not ad.fault and len(contents.examples) < _SAMPLE:
                contents.examples.append(Example(ad.text, ad.spans))
        for option, doubt in reader.doubts.items():  # One that came up beyond what the preview read.
            if option not in self.file.options:
                raise LabelwrightError(_("%s Preview it again, and choose there.") % doubt)
        contents.described = reader.attributes
        limits.COLUMNS.check(len(contents.field_names))
        return contents


def _add_attributes(corpus: Corpus, contents: _Contents) -> list[int]:
    """Those of a training set come first, and then the commonest, which so get the digits as their keys."""
    guessed, described = (
        guess_rules(contents.examples),
        {each.rules.name: each for each in contents.described},
    )
    added = []
    for name in [*described, *(name for name, _count in contents.labels.most_common())]:
        if len(name) > _LONGEST_NAME:
            raise LabelwrightError(_("The label “%s…” is too long for an attribute's name.") % name[:40])
        if not (schema := Schema(corpus)).named(name):
            rules = guessed.get(name, AttributeRules(name))
            fields = {"type": rules.type, "repeats": rules.repeat}
            added.append(
                attributes.create(
                    corpus, name, **_fields(described[name], schema) if name in described else fields
                ).pk
            )
    return added


def _fields(given: types.Described, schema: Schema) -> dict[str, Any]:
    constraints = as_stored(given.rules)
    free_keys = set(attributes.KEYS) - {each.key for each in schema.attributes}
    return {
        "type": constraints.pop("type"),
        "constraints": constraints,
        "repeats": given.repeat,
        "guideline": given.guideline,
        "key": given.key if given.key in free_keys else "",
        "colour": given.colour if given.colour in Attribute.Colour.values else "",
        "field": given.field,
        **{name: list(getattr(given, name)) for name in LISTS},
    }


def _excerpt(ad: types.Ad) -> list[Piece]:
    return [
        Piece(words, span.label if span else "")
        for words, span in pieces(ad.text, ad.spans, _CHARACTERS_SHOWN)
    ]
