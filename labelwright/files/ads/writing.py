"""Writes ads with their spans for other tagging tools. Offsets count code points."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from labelwright.files.ads.conll import Tokenizer, conll_block
from labelwright.files.ads.json_shapes import doccano_item, label_studio_item, prodigy_item
from labelwright.files.ads.types import Ad

__all__ = ["TAGGED_FORMATS", "doccano_item", "write_ads"]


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

# JSON allows these raw, but many readers of JSONL would end the line there.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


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
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(item, ensure_ascii=False))
