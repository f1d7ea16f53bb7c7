"""The corpus as a file of tagged ads has it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from annotation.models import Corpus
from annotation.selectors.schema import Schema
from labelwright.files.ads import types

_ADS_A_QUERY = 500


def tagged_ads(corpus: Corpus, numbers: Iterable[int]) -> Iterator[types.Ad]:
    """In the order of `numbers`."""
    schema, rest = Schema(corpus), iter(numbers)
    while wanted := list(islice(rest, _ADS_A_QUERY)):
        found = {ad.number: ad for ad in corpus.ads.filter(number__in=wanted).with_spans()}
        for ad in (found[number] for number in wanted if number in found):
            own_id, fields = ad.id_and_fields(corpus.file_ids)
            spans, predicted = tuple(schema.named_spans(ad.row_spans())), ad.has_row and not ad.is_decided
            yield types.Ad(ad.text, spans, ad.is_decided, predicted, id=own_id, fields=fields)
