"""Writes ads with their spans for other tagging tools. Offsets count code points."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from labelwright.files.ads.conll import Tokenizer, conll_block
from labelwright.files.ads.json_shapes import doccano_item, label_studio_item, prodigy_item
from labelwright.files.ads.types import Ad
from labelwright.files.text import escape_line_breaks


class TaggedFormat(NamedTuple):
    title: str
    extension: str
    media_type: str


TAGGED_FORMATS = {
    "doccano": TaggedFormat("doccano", "jsonl", "application/jsonl"),
    "label-studio": TaggedFormat("Label Studio", "json", "application/json"),
    "prodigy": TaggedFormat("Prodigy", "jsonl", "application/jsonl"),
    "conll": TaggedFormat("CoNLL", "conll", "text/plain"),
}


def write_ads(ads: Iterable[Ad], format: str, tokenize: Tokenizer) -> Iterator[str]:
    """The file, an ad at a time. CoNLL cannot say that an ad is untagged, and so leaves those out."""
    if format == "conll":
        return (conll_block(ad, tokenize) for ad in ads if ad.tagged or ad.predicted)
    if format == "label-studio":
        return _array(map(label_studio_item, ads))
    shape = {"doccano": doccano_item, "prodigy": prodigy_item}[format]
    return (_json(shape(ad)) + "\n" for ad in ads)


def _array(items: Iterable[Any]) -> Iterator[str]:
    yield "["
    for count, item in enumerate(items):
        yield (",\n" if count else "\n") + _json(item)
    yield "\n]\n"


def _json(item: Any) -> str:
    return escape_line_breaks(json.dumps(item, ensure_ascii=False))
