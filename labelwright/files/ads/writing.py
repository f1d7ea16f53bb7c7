"""Writes ads with their spans for other tagging tools. Offsets count code points."""

import json
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from labelwright.files.ads.conll import conll_block
from labelwright.files.ads.json_shapes import BLANKS, DOCCANO_COMMENTS, DOCCANO_SPANS, PRODIGY_OWN, STATUS
from labelwright.files.ads.token_tags import Tokenizer, token_edges
from labelwright.files.ads.types import UNCHECKED, Ad
from labelwright.files.text import one_line_json

_RESERVED = {
    "text",
    "id",
    "annotations",
    "predictions",
    STATUS,
    BLANKS,
    UNCHECKED,
    *DOCCANO_SPANS,
    *PRODIGY_OWN,
}
# doccano exports `data` in the place of the text, and its importer takes the others for its own.
_DOCCANO_OWN = {"data", DOCCANO_COMMENTS, "filename", "upload_name", "example_uuid", "#line_number", "cls"}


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
        return _array(map(_label_studio_item, ads))
    if format == "prodigy":
        return (one_line_json(_prodigy_item(ad, tokenize)) + "\n" for ad in ads)
    return (one_line_json(item) + "\n" for item in _with_the_same_keys(map(doccano_item, ads)))


def doccano_item(ad: Ad, more: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`more` holds further keys of ours, to which the user's fields give way."""
    more = more or {}
    spans = [[span.start, span.end, span.label] for span in ad.spans]
    return {**_content(ad, {*more, *_DOCCANO_OWN}), "label": spans, **more, STATUS: _status(ad)}


def _status(ad: Ad) -> str:
    if ad.predicted:
        return "model"
    if ad.fault:
        return "faulty"
    if ad.spans:
        return "person"
    return "tagged" if ad.tagged else "untouched"


def _with_the_same_keys(items: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """doccano puts the lines into a data frame, where a gap becomes NaN, which its database refuses."""
    filled: Counter[str] = Counter()
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for item in items:
            filled.update({key: int(value is not None) for key, value in item.items()})
            waiting.write(json.dumps(item) + "\n")
        with_gaps = [key for key, count in filled.items() if count < filled["text"] and key != UNCHECKED]
        waiting.seek(0)
        for item in map(json.loads, waiting):
            blanks = {key: "null" if key in item else "absent" for key in with_gaps if item.get(key) is None}
            if UNCHECKED in filled:
                item.setdefault(UNCHECKED, [])
            yield item | dict.fromkeys(blanks, "") | ({BLANKS: blanks} if with_gaps else {})


def _label_studio_item(ad: Ad) -> dict[str, Any]:
    result = [
        {
            "id": f"span{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": s.start, "end": s.end, "text": ad.text[s.start : s.end], "labels": [s.label]},
        }
        for number, s in enumerate(ad.spans, 1)
    ]
    item: dict[str, Any] = {"data": _content(ad)}
    if ad.predicted:
        item["predictions"] = [{"model_version": "labelwright", "result": result}]
    elif ad.tagged or result:
        item["annotations"] = [{"result": result}]
    return item


def _prodigy_item(ad: Ad, tokenize: Tokenizer) -> dict[str, Any]:
    """With tokens, since Prodigy refuses a span whose edges its own tokenizer does not cut."""
    item = _content(ad, () if isinstance(ad.fields.get("meta"), dict) else ("meta",))
    item["tokens"] = tokens = _prodigy_tokens(ad, tokenize)
    first, last = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))
    if ad.spans or ad.tagged or ad.predicted:
        item["spans"] = [
            {
                "start": s.start,
                "end": s.end,
                "token_start": first[s.start],
                "token_end": last[s.end],
                "label": s.label,
            }
            for s in ad.spans
        ]
    if not ad.predicted and "spans" in item:
        item["answer"] = "accept"
    else:
        item[STATUS] = "model" if ad.predicted else "untouched"
    return item


def _prodigy_tokens(ad: Ad, tokenize: Tokenizer) -> list[dict[str, Any]]:
    """As spaCy's: one space after a token is its `ws`, and any other white space is a token."""
    starts, ends = {span.start for span in ad.spans}, {span.end for span in ad.spans}
    tokens: list[dict[str, Any]] = []
    for start, end in pairwise(sorted(token_edges(ad, tokenize))):
        is_span_edge = start in starts or (end == start + 1 and end in ends)
        if ad.text[start] == " " and tokens and not tokens[-1]["ws"] and not is_span_edge:
            tokens[-1]["ws"] = True
            start += 1
        if start < end:
            tokens.append(
                {"text": ad.text[start:end], "start": start, "end": end, "id": len(tokens), "ws": False}
            )
    return tokens


def _content(ad: Ad, taken: Collection[str] = ()) -> dict[str, Any]:
    content: dict[str, Any] = {} if ad.id is None else {"id": ad.id}
    content["text"] = ad.text
    for name, value in ad.fields.items():
        free = name
        while free in _RESERVED or free in taken or (free != name and free in ad.fields):
            free += "_"
        content[free] = value
    if ad.unchecked:
        content[UNCHECKED] = list(ad.unchecked)
    return content


def _array(items: Iterable[Any]) -> Iterator[str]:
    yield "["
    for count, item in enumerate(items):
        yield (",\n" if count else "\n") + one_line_json(item)
    yield "\n]\n"
