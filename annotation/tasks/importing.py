"""Imports the files that wait, one at a time. Each is read twice: to check it, and to write it."""

from collections import Counter
from dataclasses import asdict, dataclass, field

from django.utils.translation import gettext as _

from annotation.engine.rows.attributes import AttributeRules, Conventions, guess_rules
from annotation.engine.types import Example
from annotation.models import Ad, Batch, Corpus, State
from annotation.selectors.schema import Schema
from annotation.services import attributes, batches, jobs
from annotation.tasks.storing import AdWriter
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.files.ads import types
from labelwright.jobs.running import Run
from labelwright.projects import history

_SAMPLE = 500
_ADS_A_WRITE, _CHARACTERS_A_WRITE = 250, 1_000_000
_LONGEST_NAME = 100


@dataclass
class _Contents:
    ads: int = 0
    has_ids: bool = False
    labels: Counter[str] = field(default_factory=Counter)
    field_names: dict[str, None] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)


def import_batches(run: Run) -> None:
    corpus = Corpus.of(run.project)
    waiting = corpus.batches.filter(state=Batch.State.WAITING).select_related("upload")
    while batch := waiting.order_by("pk").first():
        try:
            _import(run, Corpus.of(run.project), batch)
        except LabelwrightError as error:
            with run.saving():
                waiting.filter(pk=batch.pk).update(state=Batch.State.FAILED, remarks=[str(error)])


def _import(run: Run, corpus: Corpus, batch: Batch) -> None:
    _clear_leftovers(run, corpus)
    contents = _scan(run, batch)
    with run.saving():
        corpus.lock()
        if not corpus.size and not corpus.borrowed_model:
            corpus.conventions = asdict(Conventions.learn(contents.texts))
            corpus.save(update_fields=["conventions"])
        _add_attributes(corpus, contents)
    writer = AdWriter(corpus, batch, run.user)
    with batches.opened(batch) as source:
        chunk, characters = [], 0
        for done, ad in enumerate((item for item in source.items() if isinstance(item, types.Ad)), 1):
            chunk.append(ad)
            characters += len(ad.text)
            if len(chunk) == _ADS_A_WRITE or characters > _CHARACTERS_A_WRITE or done == contents.ads:
                run.progress(batch.upload.name, done, contents.ads)
                prepared = writer.prepare(chunk)
                with run.saving():
                    writer.write(prepared)
                chunk, characters = [], 0
    batch.remarks = [*source.doubts.values(), *map(str, source.problems), *writer.remarks]
    if source.problems.unlisted:
        batch.remarks.append(_("%d more problems are not listed.") % source.problems.unlisted)
    writer.counts["rejected"] = source.problems.rejected
    with run.saving():
        _publish(run, corpus, batch, writer, contents)


def _clear_leftovers(run: Run, corpus: Corpus) -> None:
    """The hidden ads of an import that stopped halfway."""
    leftovers = Ad.objects.filter(corpus=corpus, number__gt=corpus.last_number)
    while ids := list(leftovers.values_list("pk", flat=True)[:_ADS_A_WRITE]):
        run.progress(_("Tidying up"))
        with run.saving():
            Ad.objects.filter(pk__in=ids).update(tagging=None, state=State.NEW)
            Ad.objects.filter(pk__in=ids).delete()


def _scan(run: Run, batch: Batch) -> _Contents:
    contents = _Contents()
    with batches.opened(batch) as source:
        for ad in source.items():
            if not isinstance(ad, types.Ad):
                continue
            contents.ads += 1
            run.progress(_("Checking %s") % batch.upload.name, contents.ads)
            contents.has_ids |= ad.id is not None
            contents.labels.update(span.attribute for span in ad.spans)
            contents.field_names |= dict.fromkeys(ad.fields)
            if contents.ads <= _SAMPLE:
                contents.texts.append(ad.text)
            if ad.spans and not ad.fault and len(contents.examples) < _SAMPLE:
                contents.examples.append(Example(ad.text, ad.spans))
    if not contents.ads:
        raise LabelwrightError(" ".join([_("The file holds no ads."), *map(str, list(source.problems)[:1])]))
    limits.COLUMNS.check(len(contents.field_names))
    return contents


def _add_attributes(corpus: Corpus, contents: _Contents) -> None:
    """The commonest come first, and so get the digits as their keys."""
    rules = guess_rules(contents.examples)
    for name, _count in contents.labels.most_common():
        if len(name) > _LONGEST_NAME:
            raise LabelwrightError(_("The label “%s…” is too long for an attribute's name.") % name[:40])
        if not Schema(corpus).named(name):
            rule = rules.get(name, AttributeRules(name))
            attributes.create(corpus, name, type=rule.type, repeats=rule.repeat)


def _publish(run: Run, corpus: Corpus, batch: Batch, writer: AdWriter, contents: _Contents) -> None:
    corpus.lock()
    still_wanted = corpus.batches.filter(pk=batch.pk, state=Batch.State.WAITING)
    if not still_wanted.exists():
        return
    writer.enrich_known_ads()
    counts = {**writer.counts, "has_ids": contents.has_ids}
    still_wanted.update(
        state=Batch.State.DONE, counts=counts, remarks=batch.remarks, field_names=list(contents.field_names)
    )
    corpus.last_number += writer.counts["added"]
    corpus.size += writer.counts["added"]
    corpus.distinct += writer.counts["added"] - writer.counts["duplicates"]
    corpus.save(update_fields=["last_number", "size", "distinct"])
    history.record(
        corpus.project,
        run.user,
        batches.IMPORT,
        _("Added the file “%s”") % batch.upload.name,
        {"batch": batch.pk},
    )
    jobs.relearn(corpus, run.user)
