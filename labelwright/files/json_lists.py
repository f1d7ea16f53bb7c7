"""Where the rows or records are in a JSON object, and the shapes in which they come."""

from collections.abc import Iterator
from typing import Any

from labelwright.files.errors import Doubt, UnreadableFile
from labelwright.files.json_stream import JsonStream
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_MAIN = {
    *("results", "result", "items", "data", "records", "rows", "hits", "docs", "entries", "value", "values"),
    *("products", "listings", "ads", "features", "content", "edges", "resultados", "itens", "dados"),
}
_BESIDE = {
    *("facets", "filters", "available_filters", "aggregations", "refinements", "sorts", "available_sorts"),
    *("links", "_links", "meta", "metadata", "included", "pagination", "paging", "breadcrumbs", "schema"),
    *("errors", "warnings", "suggestions", "columns", "fields", "headers", "filtros"),
}
_NAME_KEYS = {"name", "key", "label", "attribute", "property", "field", "trait_type", "nome", "chave"}
_VALUE_KEYS = {"value", "values", "val", "value_name", "valor"}
_UNIT_KEYS = {"unit", "unittext", "unidade"}

Lists = dict[str, list[Any]]


def lists_in(document: dict[str, Any], key: str = "") -> Lists:
    """The lists of rows inside an object, by their keys, which dots join. "" is the object itself."""
    if rows := _by_column(document) or _by_id(document):
        return {key: rows}
    lists: Lists = {}
    for name, each in document.items():
        place = f"{key}.{name}" if key else name
        if isinstance(each, dict):
            lists |= lists_in(each, place)
        elif isinstance(each, list) and all(isinstance(row, dict | list) for row in each):
            is_main = name.lower() in _MAIN
            if (each and (is_main or not named_values(each))) or (is_main and len(document) > 1):
                lists[place] = _with_names(each, document)
    return lists


def streamed_lists(text: TextFile) -> Lists:
    """As `lists_in`, for a large document: only the first row of each list."""
    lists: Lists = {}
    for key, row in JsonStream(text, numbers_as_text=True).values(wrapped=True):
        if isinstance(row, dict | list) and key not in lists and len(lists) < 100:
            lists[key] = [row]
    if not lists:
        raise UnreadableFile(_("The JSON object holds no list of rows."))
    return lists


def streamed_rows(text: TextFile, key: str, *, numbers_as_text: bool = True) -> Iterator[Any]:
    rows = JsonStream(text, numbers_as_text=numbers_as_text).values(wrapped=True)
    return (row for place, row in rows if place == key)


def choose_list(lists: Lists, wanted: str = "") -> tuple[str, Doubt | None]:
    """The key of the list to read. Its length says nothing: a search may have more facets than results."""
    if wanted:
        numbered = {str(number): key for number, key in enumerate(lists, 1)}
        if wanted not in lists and wanted not in numbered:
            message = _("There is no list %(name)s. There are: %(lists)s.")
            raise UnreadableFile(message % {"name": repr(wanted), "lists": ", ".join(map(repr, lists))})
        return wanted if wanted in lists else numbered[wanted], None
    keys = [key for key in lists if _BESIDE.isdisjoint(key.lower().split("."))] or list(lists)
    keys = [key for key in keys if key.lower().rpartition(".")[2] in _MAIN] or keys
    keys = sorted([key for key in keys if lists[key]] or keys, key=lambda key: -len(lists[key]))
    if len(keys) == 1:
        return keys[0], None
    message = _("The file holds several lists. Which one is to be read?")
    return keys[0], Doubt("sheet", message, tuple((key, key) for key in keys))


def are_sites(lists: Lists, document: dict[str, Any]) -> bool:
    """Whether the object holds only lists, under names that are no part of an API's answer."""
    return (
        len(lists) > 1
        and lists.keys() == document.keys()
        and not (_MAIN | _BESIDE) & set(map(str.lower, lists))
    )


def named_values(value: list[Any]) -> list[tuple[str, Any]]:
    """The pairs of [{"name": "price", "value": 8}, …] or of [["price", 8], …]; none for another list."""
    pairs = []
    for each in value:
        if isinstance(each, dict):
            fields = {key.lower(): field for key, field in each.items()}
            names, values = ([key for key in fields if key in keys] for keys in (_NAME_KEYS, _VALUE_KEYS))
            others = (
                fields.keys() - _NAME_KEYS - _VALUE_KEYS - _UNIT_KEYS - {"id", "value_id", "type", "@type"}
            )
            if not names or len(values) != 1 or others:
                return []
            name, held = fields[names[0]], fields[values[0]]
            unit = next((fields[key] for key in _UNIT_KEYS if fields.get(key)), "")
            pair = [name, f"{held} {unit}" if unit and isinstance(held, str) else held]
        else:
            pair = each if isinstance(each, list) else []
        if len(pair) != 2 or type(pair[0]) is not str or not pair[0]:
            return []
        pairs.append((pair[0], pair[1]))
    return pairs


def _with_names(rows: list[Any], document: dict[str, Any]) -> list[Any]:
    """{"columns": ["make", "year"], "data": [["Ford", 2009]]}"""
    for key in ("columns", "fields", "headers", "header", "names"):
        given = document.get(key)
        if not isinstance(given, list) or given is rows:
            continue
        names = [each.get("name") if isinstance(each, dict) else each for each in given]
        distinct = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
        if distinct and all(type(row) is list and len(row) == len(names) for row in rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
    return rows


def _by_column(document: dict[str, Any]) -> list[Any]:
    """{"make": ["Ford", "Fiat"]}, or as pandas writes it, {"make": {"0": "Ford", "1": "Fiat"}}."""
    columns = list(document.values())
    if all(isinstance(each, dict) and list(each) == list(columns[0]) for each in columns):
        columns = [list(each.values()) for each in columns if "".join(each).isdigit()]
    if len(columns) < len(document) or not all(isinstance(each, list) for each in columns):
        return []
    if len(set(map(len, columns))) != 1 or any(each and isinstance(each[0], dict | list) for each in columns):
        return []
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _by_id(document: dict[str, Any]) -> list[Any]:
    """{"a1": {"make": "Ford"}, "a2": {"make": "Fiat"}}"""
    records = list(document.values())
    if len(records) < 2 or not all(isinstance(each, dict) for each in records):
        return []
    if not records[0].keys() & records[1] or (_MAIN | _BESIDE) & document.keys():
        return []
    name = "key"
    while any(name in each for each in records):
        name += "_"
    return [{name: key} | each for key, each in document.items()]
