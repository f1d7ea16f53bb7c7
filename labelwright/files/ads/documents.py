"""Finds the ads in a JSON document that holds them among other things, as an API's answer does."""

from collections.abc import Iterator
from typing import Any

from labelwright.files.ads.json_shapes import read_span, spacy_parts, take_apart
from labelwright.files.ads.prose import amount_said, is_text_name, word_count

_SAMPLE = 200


def lists_in(document: Any, *, is_whole_file: bool) -> dict[str, list[Any]]:
    """By its path, each list that could be the ads. Nothing if the document is itself an ad."""
    if not isinstance(document, dict) or isinstance(document.get("text"), str) or spacy_parts(document):
        return {}
    parts = take_apart(document)
    if parts.spans or parts.tagged or parts.predicted or isinstance(parts.content.get("text"), str):
        return {}
    if is_whole_file and (rows := _rows(document)):
        return {"": rows}
    leaves = dict(paths(document))
    lists = {path: value for path, value in leaves.items() if _could_be_ads(value, is_whole_file)}
    around = [value for value in leaves.values() if isinstance(value, str)]
    if not is_whole_file:  # A page of results has no prose of its own. An ad with a list of photos has.
        return {} if any(word_count(text) > 1 for text in around) else lists
    return lists if any(amount_in(each) > 2 * amount_said(around) for each in lists.values()) else {}


def amount_in(items: list[Any]) -> float:
    sample = items[:_SAMPLE]
    return amount_said(_strings(sample)) * len(items) / len(sample)


def paths(item: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no object, under its keys joined by dots."""
    for key, value in item.items():
        if isinstance(value, dict):
            yield from paths(value, f"{above}{key}.")
        else:
            yield above + key, value


def text_of(path: str, value: Any) -> str | None:
    """A scraper may give a description as the list of its lines."""
    if isinstance(value, list) and value and is_text_name(path) and all(isinstance(v, str) for v in value):
        return "\n".join(value)
    return value if isinstance(value, str) else None


def take_out(item: dict[str, Any], path: str) -> tuple[Any, dict[str, Any]]:
    """The value at a path, and the item without it."""
    if path in item:
        rest = item.copy()
        return rest.pop(path), rest
    for key, value in item.items():
        if isinstance(value, dict) and path.startswith(f"{key}."):
            found, rest = take_out(value, path[len(key) + 1 :])
            return found, {k: rest if k == key else v for k, v in item.items() if k != key or rest}
    return None, item


def _could_be_ads(value: Any, may_be_strings: bool) -> bool:
    if not isinstance(value, list) or not value or read_span(value[0]):
        return False
    return any(
        isinstance(each, dict) or (may_be_strings and isinstance(each, str)) or spacy_parts(each)
        for each in value[:_SAMPLE]
    )


def _rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Of a document that holds each ad under its id, or each column under its name, as data frames do."""
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    values = list(document.values())
    if values and all(isinstance(each, dict) and each for each in values):
        if all(key.isdecimal() for each in values for key in each):
            index = dict.fromkeys(key for each in values for key in each)
            return [{name: column.get(key) for name, column in document.items()} for key in index]
        if len(values) > 1 and all(2 * len(each.keys() & values[0].keys()) > len(each) for each in values):
            return [{"id": key} | each for key, each in document.items()]
    if len(values) > 1 and all(isinstance(each, list) and len(each) == len(values[0]) > 1 for each in values):
        kinds = {type(each[0]) for each in values}
        if str in kinds and dict not in kinds and not any(spacy_parts(each[0]) for each in values):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return []


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
