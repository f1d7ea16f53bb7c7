"""One JSON item as doccano, Label Studio, Prodigy, spaCy or Hugging Face shape it, taken apart."""

from dataclasses import dataclass, field
from typing import Any

from labelwright.files.ads.token_tags import TAG, joined, places_in, spans_of
from labelwright.files.ads.types import Span
from labelwright.translation import gettext as _

#: doccano has no way to say that spans are a model's, that a person found nothing to tag, or that a person's
#: tags need mending. This key does.
STATUS = "labelwright"
#: Names the keys whose "" stands for `null` or `absent`, which doccano cannot store.
BLANKS = "labelwright_blanks"
#: doccano adds it to all that it exports.
DOCCANO_COMMENTS = "Comments"
DOCCANO_SPANS = ("label", "labels", "entities")
PRODIGY_OWN = {"spans", "tokens", "answer", "_input_hash", "_task_hash", "_view_id", "_is_binary"}
_LABEL_STUDIO_OWN = {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_MARKS = {"data", "answer", "annotation_id", STATUS, *DOCCANO_SPANS}
_TOKENS = ("tokens", "words")
_TAGS = ("ner_tags", "ner_labels", "ner_tags_str", "ner", "tags", "labels", "label", "bio_tags")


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
    #: One annotator's row of a task. Those of the others follow it.
    is_annotation: bool = False
    #: Prodigy's accept, reject or ignore, if it was asked about these spans only.
    yes_or_no: str = ""


def take_apart(item: dict[str, Any]) -> Parts:
    if _MARKS.isdisjoint(item) and list not in map(type, item.values()):  # Most ads, by the million.
        return Parts(item)
    if isinstance(item.get("data"), dict) and "text" not in item:
        return _label_studio_parts(item)
    is_doccano = STATUS in item or ("text" in item and _holds_spans(item.get("label", "")))
    if _is_label_studio_row(item):
        return _label_studio_row_parts(item)
    if not is_doccano and (parts := _token_list_parts(item)):
        return parts
    if not is_doccano and isinstance(item.get("ents"), list):
        content = {key: value for key, value in item.items() if key not in {"ents", "sents", "tokens"}}
        return Parts(content, item["ents"], tagged=True)
    if isinstance(item.get("spans"), list) or item.get("answer") in ("accept", "reject", "ignore"):
        return _prodigy_parts(item)
    if "label" not in item and any("start" in token for token in _objects(item.get("tokens"))[:1]):
        item = {key: value for key, value in item.items() if key != "tokens"}
    return _doccano_parts(item)


def spacy_parts(item: Any) -> list[Parts] | None:
    """From a pair of a text and its entities, or from a document of spaCy 2's training files."""
    match item:
        case [str(text), {"entities": list(spans), **more}]:
            fields = {str(key): value for key, value in more.items()}
            return [Parts(fields | {"text": text}, spans, tagged=True)]
        case {"paragraphs": [{"sentences": list()}, *_] as paragraphs}:
            return [_spacy_paragraph_parts(each) for each in _objects(paragraphs)]
    return None


def read_span(given: Any) -> list[Span] | None:
    """One span for each of its labels, or None if it is no span."""
    if isinstance(given, dict):
        start, end = (given.get(edge, given.get(f"{edge}_offset")) for edge in ("start", "end"))
        given = [start, end, given.get("labels", given.get("label"))]
    if not isinstance(given, list | tuple) or len(given) < 3:
        return None
    start, end = _whole(given[0]), _whole(given[1])
    labels = given[2] if isinstance(given[2], list) else [given[2]]
    if start is None or end is None or not labels or any(type(label) not in (str, int) for label in labels):
        return None
    spans = [Span.labelled(start, end, str(label)) for label in labels]
    return spans if all(span.attribute for span in spans) else None


def _is_label_studio_row(item: dict[str, Any]) -> bool:
    """A file in another format may carry Label Studio's keys as fields."""
    if "annotation_id" not in item or "annotator" not in item or STATUS in item:
        return False
    own_spans = [item[key] for key in ("label", "spans", "tokens") if isinstance(item.get(key), list)]
    return all(_holds_regions(each) or _is_list_of(each, str) for each in own_spans)


def _doccano_parts(item: dict[str, Any]) -> Parts:
    # A "label" of one or several plain words is the user's own category, and stays a field.
    keys = [key for key in DOCCANO_SPANS if _holds_spans(item.get(key, ""))]
    keys = keys or [key for key, value in item.items() if _holds_regions(value)]
    spans = [span for key in keys for span in item[key] or []]
    content = {key: value for key, value in item.items() if key not in keys and key not in {STATUS, BLANKS}}
    for name, meaning in item[BLANKS].items() if isinstance(item.get(BLANKS), dict) else ():
        if content.get(name) == "" and meaning == "null":
            content[name] = None
        elif content.get(name) == "":
            del content[name]
    predicted = item.get(STATUS) == "model"
    tagged = not predicted and (bool(spans) or item.get(STATUS) == "tagged")
    fault = _("Its tags are marked as faulty.") if item.get(STATUS) == "faulty" else ""
    never_in_doccano = (STATUS in item and DOCCANO_COMMENTS not in item) or _holds_regions(spans)
    return Parts(content, spans, tagged, predicted, offsets_are_known=never_in_doccano, fault=fault)


def _holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return not value or not all(isinstance(each, str) for each in value)
    return value is None


def _holds_regions(value: Any) -> bool:
    """Label Studio's spans, which stand under whatever name the project gave its control."""
    return any("labels" in each and "start" in each for each in _objects(value))


def _prodigy_parts(item: dict[str, Any]) -> Parts:
    content = {key: value for key, value in item.items() if key not in PRODIGY_OWN and key != STATUS}
    spans = [s for s in _list(item.get("spans")) if not (isinstance(s, dict) and s.get("answer") == "reject")]
    answer, view = item.get("answer"), item.get("_view_id")
    # Prodigy's db-in accepts every line that has no answer. Only a line that a person saw has a view.
    if answer is None or (view is None and item.get(STATUS) == "model"):
        return Parts(content, spans, predicted=True)
    if view is None and item.get(STATUS) == "untouched" and not spans:
        return Parts(content)
    if view in ("classification", "choice"):  # The question was about the whole text, not its spans.
        return Parts(content | {"answer": answer}, spans, predicted=bool(spans))
    if spans and (item.get("_is_binary") is True or view in ("ner", "spans")):
        return Parts(content, spans, yes_or_no=str(answer))
    if answer == "accept":
        return Parts(content, spans, tagged=True)
    return Parts(content, warning=_("The answer is “%s”, so the ad is taken without its tags.") % str(answer))


def _label_studio_parts(item: dict[str, Any]) -> Parts:
    content = {key: item[key] for key in ("id", "meta") if item.get(key) not in (None, {})} | item["data"]
    given = _objects(item.get("annotations") or item.get("completions"))
    if annotations := [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]:
        trusted = [each for each in annotations if each.get("ground_truth")] or annotations
        *others, last = map(_regions, trusted)
        differ = any(_read_spans(regions) != _read_spans(last) for regions in others)
        fault = _("Its annotations disagree. The tags are those of the last.") if differ else ""
        return Parts(content, last, tagged=True, fault=fault)
    if predictions := _objects(item.get("predictions")):
        return Parts(content, _regions(predictions[-1]), predicted=True)
    return Parts(content)


def _label_studio_row_parts(item: dict[str, Any]) -> Parts:
    """JSON-MIN and CSV have a row for each annotation, and one with no id for a task that has none."""
    keys = [key for key, value in item.items() if _holds_regions(value) or value == []]
    spans = [region for key in keys for region in item[key]]
    content = {key: value for key, value in item.items() if key not in keys and key not in _LABEL_STUDIO_OWN}
    tagged = bool(spans) or item["annotation_id"] not in (None, "")
    return Parts(content, spans, tagged, is_annotation=True)


def _token_list_parts(item: dict[str, Any]) -> Parts | None:
    tokens_key = next((key for key in _TOKENS if _is_list_of(item.get(key), str)), "")
    if not tokens_key:
        return None
    tokens = item[tokens_key]
    # Beside a text, a list of words may be the user's own keywords.
    for key in _TAGS:
        if _is_list_of(item.get(key), str) and ("text" not in item or any(map(TAG.fullmatch, item[key]))):
            content = {name: value for name, value in item.items() if name not in {tokens_key, key}}
            return _tagged_token_parts(content, tokens, item[key])
    are_numbers = any(_is_list_of(item.get(key), int) for key in _TAGS)
    if "text" in item and not are_numbers:
        return None
    message = _(
        "The tags are numbers, and the file does not say what they stand for, so the ad is taken "
        "without them. Save them as names, such as B-price."
    )
    content = {name: value for name, value in item.items() if name != tokens_key}
    return Parts({"text": joined(tokens)} | content, warning=message if are_numbers else "")


def _tagged_token_parts(content: dict[str, Any], tokens: list[str], tags: list[str]) -> Parts:
    if not isinstance(content.get("text"), str):
        content["text"] = joined(tokens)
    places = places_in(content["text"], tokens)
    spans, fault = spans_of(places, ("O" if tag == "-" else tag for tag in tags))
    if len(tokens) != len(tags):
        message = _("The tokens number %(tokens)s, and the tags %(tags)s.")
        fault = message % {"tokens": len(tokens), "tags": len(tags)}
    elif len(places) < len(tokens):
        fault = _("The token “%s” is not at its place in the text.") % tokens[len(places)][:40]
    # spaCy writes "-" where nobody has tagged.
    triples = [[span.start, span.end, span.label] for span in spans]
    is_whole = "-" not in tags
    return Parts(content, triples, tagged=is_whole, predicted=bool(spans) and not is_whole, fault=fault)


def _spacy_paragraph_parts(paragraph: dict[str, Any]) -> Parts:
    tokens = [
        token for each in _objects(paragraph.get("sentences")) for token in _objects(each.get("tokens"))
    ]
    words = [str(token.get("orth", "")) for token in tokens]
    tags = [str(token.get("ner") or "-") for token in tokens]
    return _tagged_token_parts({"text": paragraph.get("raw") or None}, words, tags)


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


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(type(each) is kind for each in value)
