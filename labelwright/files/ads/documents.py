"""Finds the ads in a JSON document that holds them among other things, as an API's answer does."""

from collections.abc import Iterator
from typing import Any

from labelwright.files import json_lists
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
    of_rows = json_lists.lists_in(document) if is_whole_file else {}
    if "" in of_rows:
        return of_rows
    leaves = dict(paths(document))
    lists = {path: value for path, value in (leaves | of_rows).items() if _could_be_ads(value, is_whole_file)}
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


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
