"""One JSON item as doccano, Label Studio or Prodigy shape it, to an ad and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from labelwright.files.ads.types import Ad, Span
from labelwright.translation import gettext as _

#: doccano has no way to say that spans are a model's, that a person found nothing to tag, or that a person's
#: tags need mending. This key does.
STATUS = "labelwright"
_DOCCANO_SPANS = ("label", "labels", "entities")
_PRODIGY_OWN = {"spans", "tokens", "answer", "_input_hash", "_task_hash", "_view_id", "_is_binary"}
_RESERVED = {"text", "id", "annotations", "predictions", STATUS, *_DOCCANO_SPANS, *_PRODIGY_OWN}


@dataclass
class Parts:
    """An item taken apart. `content` holds the text, the id and the user's other fields."""

    content: dict[str, Any]
    spans: list[Any] = field(default_factory=list)
    tagged: bool = False
    predicted: bool = False
    offsets_are_known: bool = True
    warning: str = ""
    fault: str = ""


def take_apart(item: dict[str, Any]) -> Parts:
    if isinstance(item.get("data"), dict) and "text" not in item:
        return _label_studio_parts(item)
    if isinstance(item.get("spans"), list) or item.get("answer") in ("accept", "reject", "ignore"):
        return _prodigy_parts(item)
    return _doccano_parts(item)


def read_span(given: Any) -> list[Span] | None:
    """One span for each of its labels, or None if it is no span."""
    if isinstance(given, dict):
        start, end = (given.get(edge, given.get(f"{edge}_offset")) for edge in ("start", "end"))
        given = [start, end, given.get("labels", given.get("label"))]
    if not isinstance(given, list) or len(given) < 3:
        return None
    start, end = _whole(given[0]), _whole(given[1])
    labels = given[2] if isinstance(given[2], list) else [given[2]]
    if start is None or end is None or not labels or any(type(label) not in (str, int) for label in labels):
        return None
    spans = [Span.labelled(start, end, str(label)) for label in labels]
    return spans if all(span.attribute for span in spans) else None


def doccano_item(ad: Ad, more: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`more` holds further keys of ours, to which the user's fields give way."""
    spans = [[span.start, span.end, span.label] for span in ad.spans]
    item = {**_content(ad, more or ()), "label": spans, **(more or {})}
    if ad.predicted:
        item[STATUS] = "model"
    elif ad.fault:
        item[STATUS] = "faulty"
    elif ad.tagged and not ad.spans:
        item[STATUS] = "tagged"
    return item


def label_studio_item(ad: Ad) -> dict[str, Any]:
    result = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": s.start, "end": s.end, "text": ad.text[s.start : s.end], "labels": [s.label]},
        }
        for s in ad.spans
    ]
    item: dict[str, Any] = {"data": _content(ad)}
    if ad.predicted:
        item["predictions"] = [{"model_version": "labelwright", "result": result}]
    elif ad.tagged or result:
        item["annotations"] = [{"result": result}]
    return item


def prodigy_item(ad: Ad) -> dict[str, Any]:
    """Without tokens, which Prodigy adds with its own tokenizer."""
    item = _content(ad)
    if ad.spans or ad.tagged or ad.predicted:
        item["spans"] = [{"start": span.start, "end": span.end, "label": span.label} for span in ad.spans]
    if not ad.predicted and "spans" in item:
        item["answer"] = "accept"
    return item


def _content(ad: Ad, taken: Collection[str] = ()) -> dict[str, Any]:
    content: dict[str, Any] = {} if ad.id is None else {"id": ad.id}
    content["text"] = ad.text
    for name, value in ad.fields.items():
        free = name
        while free in _RESERVED or free in taken or (free != name and free in ad.fields):
            free += "_"
        content[free] = value
    return content


def _doccano_parts(item: dict[str, Any]) -> Parts:
    # A "label" of one or several plain words is the user's own category, and stays a field.
    keys = [key for key in _DOCCANO_SPANS if _holds_spans(item.get(key, ""))]
    spans = [span for key in keys for span in item[key] or []]
    content = {key: value for key, value in item.items() if key not in keys and key != STATUS}
    predicted = item.get(STATUS) == "model"
    tagged = not predicted and (bool(spans) or item.get(STATUS) == "tagged")
    fault = _("Its tags are marked as faulty.") if item.get(STATUS) == "faulty" else ""
    return Parts(content, spans, tagged, predicted, offsets_are_known=False, fault=fault)


def _holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return not value or not all(isinstance(each, str) for each in value)
    return value is None


def _prodigy_parts(item: dict[str, Any]) -> Parts:
    content = {key: value for key, value in item.items() if key not in _PRODIGY_OWN}
    spans = _list(item.get("spans"))
    match item.get("answer"):
        case "accept":
            return Parts(content, spans, tagged=True)
        case None:
            return Parts(content, spans, predicted=True)
        case answer:
            return Parts(
                content, warning=_("The answer is “%s”, so the ad is taken without its tags.") % str(answer)
            )


def _label_studio_parts(item: dict[str, Any]) -> Parts:
    content = {key: item[key] for key in ("id", "meta") if item.get(key) not in (None, {})} | item["data"]
    given = _objects(item.get("annotations") or item.get("completions"))
    if annotations := [each for each in given if not each.get("was_cancelled")]:
        trusted = [each for each in annotations if each.get("ground_truth")] or annotations
        *others, last = map(_regions, trusted)
        differ = any(_read_spans(regions) != _read_spans(last) for regions in others)
        fault = _("Its annotations disagree. The tags are those of the last.") if differ else ""
        return Parts(content, last, tagged=True, fault=fault)
    if predictions := _objects(item.get("predictions")):
        return Parts(content, _regions(predictions[-1]), predicted=True)
    return Parts(content)


def _read_spans(regions: list[Any]) -> set[Span]:
    return {span for region in regions for span in read_span(region) or ()}


def _regions(annotation: dict[str, Any]) -> list[Any]:
    """The labelled spans, without the choices, relations and ratings that lie among them."""
    values = _objects([result.get("value") for result in _objects(annotation.get("result"))])
    return [value for value in values if "labels" in value]


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in _list(value) if isinstance(each, dict)]


def _whole(value: Any) -> int | None:
    """Data frames write 4 as 4.0, and spreadsheets as "4"."""
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return int(value) if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20 else None
