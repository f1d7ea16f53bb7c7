"""Ads, for later files: an ad's cells are its id, its text and its other fields."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotation.engine.rows.table import field_text
from labelwright.files.ads.types import Ad, flattened
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.types import Fields, header_in

ID, TEXT = "id", "text"


class AdRows(RowKind[Ad]):
    def columns(self, rows: Sequence[Ad]) -> dict[str, str]:
        names = (name for ad in rows if ad.fields for name in flattened(ad.fields))
        return columns_of(any(ad.id is not None for ad in rows), list(dict.fromkeys(names)))

    def fields(self, rows: Sequence[Ad]) -> list[Fields]:
        return [fields_of(ad.id, ad.text, ad.fields) for ad in rows]

    def arranged(self, row: Ad, names: Mapping[str, str], kept: Fields) -> Ad:
        flat = flattened(row.fields)
        if not kept and all(names.get(name, name) == name for name in flat):
            return row
        fields = {names.get(name, name): value for name, value in flat.items()}
        others = {name: cell for name, cell in kept.items() if name != ID}
        return replace(row, id=kept.get(ID, row.id), fields=fields | others)

    def identity(self, row: Ad) -> str:
        return row.text

    def is_movable(self, column: str) -> bool:
        return column not in {ID, TEXT}


def columns_of(has_ids: bool, field_names: Sequence[str]) -> dict[str, str]:
    return {name: header_in(name) for name in [*[ID] * has_ids, TEXT, *field_names]}


def fields_of(own_id: str | int | None, text: str, fields: Mapping[str, Any]) -> Fields:
    own = {TEXT: text} if own_id is None else {ID: own_id, TEXT: text}
    return {
        name: cell for name, value in (own | flattened(fields) | own).items() if (cell := field_text(value))
    }
