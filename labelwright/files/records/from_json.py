"""Records from JSON: the `source` and `elements` shape, plain objects, or arrays of values."""

import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from sys import intern
from typing import Any

from labelwright.files import limits
from labelwright.files.errors import Problem
from labelwright.files.json_items import JsonItem, is_json_lines, is_large_object, json_items, numbered
from labelwright.files.json_lists import (
    Lists,
    are_sites,
    choose_list,
    lists_in,
    named_values,
    streamed_lists,
    streamed_rows,
)
from labelwright.files.records.types import Element, Record
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

_END_OF_ITEM = re.compile(r"[\]}][,\s]")
_new_element = partial(tuple.__new__, Element)


class _BadRecord(Exception):
    pass


def json_records(text: TextFile, source: str, wanted: str = "") -> Iterator[Record | Problem]:
    """`wanted` is the key of the list to read, where an object holds several."""
    if text.encoding_doubt:
        yield Problem.asking(text.encoding_doubt)
    if is_large_object(text):
        key = yield from _chosen_list(streamed_lists(text), wanted)
        _check_count(text, numbered(streamed_rows(text, key)))
        yield from _records(numbered(streamed_rows(text, key)), source)
    else:
        if text.head.lstrip().startswith("[") and not is_json_lines(text):
            _check_count(text, json_items(text, numbers_as_text=True))
        yield from _listed_or_wrapped(json_items(text, numbers_as_text=True), source, wanted)
    yield from text.problems.warnings()


def _listed_or_wrapped(
    items: Iterator[JsonItem | Problem], source: str, wanted: str
) -> Iterator[Record | Problem]:
    first = list(islice(items, 10))
    whole = [item.value for item in first if isinstance(item, JsonItem)]
    only = whole[0] if len(whole) == 1 and len(first) < 10 else None
    lists = lists_in(only) if isinstance(only, dict) and not _has_elements(only) else {}
    if not lists:
        if only != [] or len(first) > 1:
            yield from _records(chain(first, items), source)
        return
    yield from (item for item in first if isinstance(item, Problem))
    if not wanted and are_sites(lists, whole[0]):
        yield Problem(1, _("Each list in the file was read as the records of one site."))
        for site, values in lists.items():
            yield from _records(numbered(values), site)
    else:
        key = yield from _chosen_list(lists, wanted)
        yield from _records(numbered(lists[key]), source)


def _chosen_list(lists: Lists, wanted: str) -> Generator[Problem, None, str]:
    key, doubt = choose_list(lists, wanted)
    if doubt:
        yield Problem.asking(doubt)
    elif key and not wanted:
        yield Problem(
            1, _("The records were taken from “%(place)s”; the rest was left out.") % {"place": key}
        )
    return key


def _records(items: Iterable[JsonItem | Problem], source: str) -> Iterator[Record | Problem]:
    return (item if isinstance(item, Problem) else _record(item.value, item.line, source) for item in items)


def _check_count(text: TextFile, items: Iterator[JsonItem | Problem]) -> None:
    """A caller may keep every record, so too many are refused before they fill the memory."""
    if text.count(_END_OF_ITEM) >= limits.ROWS.value:
        deque(items, maxlen=0)


def record_as_json(record: Record) -> dict[str, Any]:
    """The shape in which labelled records are read, and in which the `map` command writes them."""
    elements = []
    for text, label, path, key in record.elements:
        element = {"text": text, "label": label}
        if path:
            element["path"] = path
        if key:
            element["key"] = key
        elements.append(element)
    return {"source": record.source, "elements": elements}


def _record(value: Any, line: int, source: str) -> Record | Problem:
    try:
        if _has_elements(value):
            return _listed_record(value, line, source)
        if isinstance(value, dict | list):
            return Record(source, tuple(_flattened(value, "")), line)
        raise _BadRecord(_("A record must be a JSON object or array."))
    except _BadRecord as error:
        return Problem(line, str(error), rejected=True)


def _has_elements(value: Any) -> bool:
    """A plain object may have a field of that name, too: a chemical's, say."""
    return (
        isinstance(value, dict)
        and "elements" in value
        and ("source" in value or len(value) == 1 or _is_list_of_elements(value["elements"]))
    )


def _is_list_of_elements(value: Any) -> bool:
    return _is_list_of_objects(value) and "text" in value[0]


def _listed_record(value: dict[str, Any], line: int, source: str) -> Record:
    listed = value["elements"]
    if not isinstance(listed, list):
        raise _BadRecord(_("“elements” must be a list."))
    elements = _plain_elements(listed) or tuple([_element(each) for each in listed])
    labelled = True in ["label" in each for each in listed if type(each) is dict]
    return Record(_optional(value, "source").strip() or source, elements, line, labelled)


def _plain_elements(listed: list[Any]) -> tuple[Element, ...]:
    """The usual case, at twice the speed; empty for any other. Interning refuses whatever is not a str."""
    try:
        fields = [
            (
                each["text"],
                (label := each.get("label")) and intern(label),
                intern(each.get("path", "")),
                intern(each.get("key", "")),
            )
            for each in listed
        ]
    except (TypeError, KeyError):
        return ()
    if any(type(text) is not str or not (label or label is None) for text, label, _path, _key in fields):
        return ()
    return tuple(map(_new_element, fields))


def _element(value: Any) -> Element:
    if not isinstance(value, dict):
        return Element(_scalar(value, "text"))
    if "text" not in value:
        raise _BadRecord(_("An element has no “text”."))
    text, label, path, key = (_optional(value, name) for name in Element._fields)
    return Element(text, str(label) or None, str(path), str(key))


def _optional(value: dict[str, Any], name: str) -> str:
    return _scalar(value.get(name), name)


def _scalar(value: Any, name: str) -> str:
    if isinstance(value, dict | list):
        raise _BadRecord(_("“%(name)s” must be text, not a list or an object.") % {"name": name})
    if isinstance(value, bool):
        return "true" if value else "false"
    return value or ""


def _flattened(value: Any, key: str) -> Iterator[Element]:
    """Nested names are joined by dots; the members of a list share its name."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _flattened(each, f"{key}.{name}" if key else name)
    elif isinstance(value, list) and (pairs := named_values(value)):
        for name, each in pairs:
            yield from _flattened(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _flattened(each, key)
    elif isinstance(value, NumberText) and value == "NaN":  # How a data frame writes an empty cell.
        return
    elif (text := _scalar(value, key)).strip():
        yield Element(text, key=key)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)
