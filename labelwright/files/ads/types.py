"""An ad and its spans, as every format is read into and written from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from labelwright.values.rules import Rules

_META_SUFFIX = ":meta"
#: The key, or the column, that names the attributes that nobody looked for in an ad.
UNCHECKED = "unchecked"
#: The member that marks a ZIP as a training set.
DESCRIPTION = "training-set.json"


class Span(NamedTuple):
    """`text[start:end]`, in code points: an attribute's value, or with `meta` the words that announce it."""

    start: int
    end: int
    attribute: str
    meta: bool = False

    @classmethod
    def labelled(cls, start: int, end: int, label: str) -> "Span":
        """From a label as files carry it: `rent` is data and `rent:meta` is metadata."""
        meta = label.lower().endswith(_META_SUFFIX)
        return cls(start, end, (label[: -len(_META_SUFFIX)] if meta else label).strip(), meta)

    @property
    def label(self) -> str:
        return self.attribute + _META_SUFFIX if self.meta else self.attribute


@dataclass(frozen=True)
class Ad:
    """A text, never blank. Its spans are sorted, distinct and within the text."""

    text: str
    spans: tuple[Span, ...] = ()
    #: A person finished this ad, perhaps finding nothing to tag. Its spans then never overlap.
    tagged: bool = False
    #: The spans are a model's, and so not to be learnt from.
    predicted: bool = False
    #: Why the file's tags cannot be trusted as they are, such as an overlap. The ad is then not `tagged`.
    fault: str = ""
    #: The user's own id and other fields, carried through to exports.
    id: str | int | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    line: int = field(default=0, compare=False)
    #: The attributes that the person did not look for, so that it may hold more of them than its spans.
    unchecked: tuple[str, ...] = ()
    #: It was drawn at random from its corpus. Only a training set says so.
    random: bool = False

    @property
    def by_a_person(self) -> bool:
        """A person tagged it, soundly or not, so no model's tags may take the place of its own."""
        return self.tagged or (bool(self.fault) and not self.predicted)


@dataclass(frozen=True)
class Described:
    """An attribute as a training set gives it."""

    rules: Rules
    guideline: str = ""
    key: str = ""
    colour: str = ""
    repeat: str = "best"
    values: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    rejected_words: tuple[str, ...] = ()
    field: str = ""


def flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An object's members take its place, under names such as `meta.price`."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        members = (
            {f"{key}.{k}": v for k, v in flattened(value).items()}
            if isinstance(value, dict)
            else {key: value}
        )
        for name, member in members.items():
            free = name
            while free in flat or (free != key and free in fields):
                free += "_"
            flat[free] = member
    return flat


@dataclass(frozen=True)
class Options:
    """What the user chose. Whatever is left empty is guessed."""

    format: str = ""
    #: The column or JSON key that holds the text: a name, a path such as `ad.body`, or a column's number.
    column: str = ""
    #: "header" if a table's first row names its columns, or "data".
    first_row: str = ""
    encoding: str = ""
    separator: str = ""
    #: A sheet, one list of a JSON document, or the files of an archive, such as `*.txt`.
    sheet: str = ""
    start_line: str = ""
    totals: str = ""
    #: What the offsets of a doccano file count: "code-points" or "utf-16".
    offsets: str = ""
