"""The corpus as a file of tagged ads has it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from annotation.models import Corpus
from annotation.selectors.loading import ADS_A_QUERY
from annotation.selectors.schema import Schema
from labelwright.files.ads import types


def tagged_ads(corpus: Corpus, numbers: Iterable[int]) -> Iterator[types.Ad]:
    """In the order of `numbers`."""
    schema, rest = Schema(corpus), iter(numbers)
    while wanted := list(islice(rest, ADS_A_QUERY)):
        found = {ad.number: ad for ad in corpus.ads.filter(number__in=wanted).with_spans()}
        for ad in (found[number] for number in wanted if number in found):
            own_id, fields = ad.id_and_fields(corpus.file_ids)
            if ad.is_decided:  # Without the model's guesses, which would be learnt from as a person's.
                spans, unchecked = (
                    ad.person_spans(),
                    tuple(each.name for each in schema.unchecked_in(ad.tagging)),
                )
            else:
                spans, unchecked = schema.row_spans(ad), ()
            named, predicted = tuple(schema.named_spans(spans)), ad.has_row and not ad.is_decided
            yield types.Ad(
                ad.text, named, ad.is_decided, predicted, id=own_id, fields=fields, unchecked=unchecked
            )
