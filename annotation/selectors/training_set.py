"""The corpus as a training set, to hand over."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from django.db.models import Q
from django.utils.translation import gettext as _

from annotation.engine.quality import agreement
from annotation.engine.rows.attributes import LISTS
from annotation.models import DECIDED, Ad, Amendment, Corpus, State, Tagging
from annotation.selectors.examples import partly_tagged
from annotation.selectors.loading import chunks
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import MOST_COMPARED, first_answers, live_taggings
from labelwright.errors import LabelwrightError
from labelwright.files.ads import types
from labelwright.files.ads.training_set import Entry, write_training_set

_TEST_SHARE = 0.2


def write(corpus: Corpus, out: BinaryIO) -> None:
    schema = Schema(corpus)
    ads = corpus.ads.filter(Q(state__in=DECIDED) | Q(pk__in=partly_tagged(corpus)))
    if not ads.exists():
        raise LabelwrightError(_("No ad is tagged yet, so there is nothing to export."))
    for_test, files = _test_ads(corpus, schema), dict(corpus.files.values_list("pk", "name"))

    def entries() -> Iterator[Entry]:
        for ids in chunks(list(ads.order_by("number").values_list("pk", flat=True))):
            for ad in Ad.objects.filter(pk__in=ids).with_taggings().order_by("number"):
                entry = _entry(corpus, ad, schema, files)
                if entry.ad.spans or ad.is_decided:
                    # A copy of a test ad is in neither part.
                    test_id = for_test.get(ad.digest)
                    yield entry._replace(part={None: "train", ad.pk: "test"}.get(test_id, ""))

    described = []
    for each in schema.attributes:
        rules = schema.maker.rules[str(each.pk)]
        lists = {name: getattr(rules, name) for name in (*LISTS, "field", "repeat")}
        described.append(types.Described(rules, each.guideline, each.key, each.colour, **lists))
    write_training_set(out, entries, described, _agreement(corpus, schema))


def _test_ads(corpus: Corpus, schema: Schema) -> dict[int, int]:
    """The id of each, by its digest. They were drawn at random, and checked for every attribute."""
    drawn = corpus.ads.filter(state__in=DECIDED, tagging__random=True)
    whole = drawn.exclude(tagging__checklist__in=schema.open_checklists()).order_by("digest")
    return dict(whole.values_list("digest", "pk")[: int(_TEST_SHARE * corpus.count_decided())])


def _entry(corpus: Corpus, ad: Ad, schema: Schema, files: dict[int, str]) -> Entry:
    own_id, fields = ad.id_and_fields(corpus.file_ids)
    tagging = next((each for each in ad.all_taggings if each.pk == ad.tagging_id and ad.is_decided), None)
    authors: list[Tagging | Amendment] = [t for t in live_taggings(corpus, ad) if t.state != State.SKIPPED]
    authors += ad.all_amendments
    # Whoever uploaded a file did not tag it. A training set says who did; another file stands for them.
    earlier = fields.pop("tagged_by") if isinstance(fields.get("tagged_by"), list) else None
    names: list[str] = []
    for each in authors:
        names += (
            map(str, earlier or [files.get(each.file_id, "")]) if each.file_id else [each.person.username]
        )
    item = types.Ad(
        ad.text,
        tuple(schema.named_spans(ad.amended(tagging))),
        tagged=True,
        id=own_id,
        fields=fields,
        unchecked=tuple(each.name for each in schema.unchecked(tagging.checklist_id if tagging else None)),
        random=bool(tagging and tagging.random),
    )
    return Entry(item, ad.number, list(dict.fromkeys(names)))


def _agreement(corpus: Corpus, schema: Schema) -> dict[str, Any] | None:
    if not (answers := first_answers(corpus, schema, MOST_COMPARED)):
        return None
    measured = agreement.measure(answers)
    named = [each | {"name": schema.known[int(each["name"])].name} for each in measured["attributes"]]
    return {key: measured[key] for key in ("ads", "f1", "alpha")} | {"attributes": named}
