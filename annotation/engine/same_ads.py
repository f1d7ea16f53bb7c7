"""Tells which ad a later file's item is, and keeps the id and fields that each file gives an ad."""

import hashlib
import json
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

IdAndFields = tuple[str | int | None, dict[str, Any]]


class KnownAd(NamedTuple):
    """One with the item's text."""

    number: int
    #: `Ad.extras`.
    extras: str
    #: `Ad.row_id`.
    row_id: int = 0


def digest_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def by_file(extras: str) -> dict[int, IdAndFields]:
    """The oldest file first."""
    given = json.loads(extras) if extras else {}
    return {int(file_id): tuple(given[file_id]) for file_id in sorted(given, key=int)}


def with_file(extras: str, file_id: int, given: IdAndFields) -> str:
    """With no id and no fields, it takes out what the file gave."""
    files = {pk: each for pk, each in (by_file(extras) | {file_id: given}).items() if each != (None, {})}
    return json.dumps(files, ensure_ascii=False) if files else ""


def given_by(extras: str, turns: Mapping[int, int]) -> IdAndFields:
    """`turns` has the files that count, and the place of each among them."""
    given = by_file(extras)
    return merged(given[pk] for pk in sorted(given.keys() & turns.keys(), key=turns.__getitem__))


def merged(given: Iterable[IdAndFields]) -> IdAndFields:
    """Where files differ, the later one's value."""
    own_id, fields = None, dict[str, Any]()
    for other_id, other_fields in given:
        own_id = other_id if own_id is None else own_id
        fields |= other_fields
    return own_id, fields


def find(item: IdAndFields, known: Iterable[KnownAd], files: Container[int]) -> KnownAd | None:
    """The first that came in just this way, or else the first that none of `files` contradicts."""
    fitting = None
    for ad in known:
        given = by_file(ad.extras)
        if item in (given.values() or [(None, {})]):
            return ad
        if not fitting and fits(item, merged(each for pk, each in given.items() if pk in files)):
            fitting = ad
    return fitting


def fits(one: IdAndFields, other: IdAndFields) -> bool:
    """Whether two ads with one text can be the same."""
    if one[0] is not None and other[0] is not None:
        return str(one[0]) == str(other[0])
    return all(other[1].get(name, value) == value for name, value in one[1].items())
