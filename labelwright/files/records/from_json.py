"""Records from JSON: the `source` and `elements` shape, plain objects, or arrays of values."""

import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from sys import intern
from typing import Any

from labelwright.files import limits
from labelwright.files.errors import Problem
from labelwright.files.json_items import JsonItem, is_json_lines, json_items, wrapped_items
from labelwright.files.records.types import Element, Record
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

_END_OF_ITEM = re.compile(r"[\]}][,\s]")
_new_element = partial(tuple.__new__, Element)


class _BadRecord(Exception):
    pass


def json_records(text: TextFile, source: str) -> Iterator[Record | Problem]:
    if text.head.lstrip().startswith("[") and not is_json_lines(text):
        _check_count(text, json_items(text, numbers_as_text=True))
    items = json_items(text, numbers_as_text=True)
    try:
        first = list(islice(items, 10))
    except limits.OverLimit:
        if is_json_lines(text) or not text.head.lstrip().startswith("{"):
            raise
        _check_count(text, wrapped_items(text, numbers_as_text=True))
        items, first = wrapped_items(text, numbers_as_text=True), []
        yield Problem(1, _("The records were taken from the first list in the file; the rest was left out."))
    whole = [item for item in first if isinstance(item, JsonItem)]
    only = whole[0] if len(whole) == 1 and len(first) < 10 else None
    if only and (lists := _wrapped_lists(only.value)):
        yield from (item for item in first if isinstance(item, Problem))
        yield from _unwrapped(only, lists, source)
    elif not (only and first == [only] and only.value == []):
        for item in chain(first, items):
            yield item if isinstance(item, Problem) else _record(item.value, item.line, source)
    yield from (problem for problem in text.problems if not problem.rejected)
    if text.encoding_doubt:
        yield Problem(1, text.encoding_doubt, option="encoding")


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
    elif isinstance(value, list):
        for each in value:
            yield from _flattened(each, key)
    elif isinstance(value, NumberText) and value == "NaN":  # How a data frame writes an empty cell.
        return
    elif (text := _scalar(value, key)).strip():
        yield Element(text, key=key)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _wrapped_lists(value: Any, key: str = "") -> dict[str, list[Any]]:
    """The lists of objects inside a file's only object, as in an API's {"results": [...]}."""
    if not isinstance(value, dict) or _has_elements(value):
        return {}
    members = list(value.values())
    if len(members) > 1 and _is_list_of_objects(members) and members[0].keys() & members[1].keys():
        return {key: members}  # Records filed under their ids.
    lists: dict[str, list[Any]] = {}
    for name, each in value.items():
        place = f"{key}.{name}" if key else name
        lists |= {place: each} if _is_list_of_objects(each) else _wrapped_lists(each, place)
    return lists


def _unwrapped(item: JsonItem, lists: dict[str, list[Any]], source: str) -> Iterator[Record | Problem]:
    if len(lists) > 1 and lists.keys() == item.value.keys():
        yield Problem(item.line, _("Each list in the file was read as the records of one site."))
        sites = lists
    else:
        place = max(lists, key=lambda name: len(lists[name]))
        if place:
            yield Problem(
                item.line,
                _("The records were taken from “%(place)s”; the rest was left out.") % {"place": place},
            )
        sites = {source: lists[place]}
    for site, values in sites.items():
        yield from (_record(value, number, site) for number, value in enumerate(values, 1))
