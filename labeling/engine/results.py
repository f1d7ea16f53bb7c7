"""What naming a table gives back. `dataclasses.asdict` makes any of it ready for JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Snippet:
    """Text that a source really found. Plain text, never HTML."""

    text: str
    query: str = ""
    place: str = ""
    """The title of the document or page."""


@dataclass(frozen=True)
class Evidence:
    """One source's values × labels matrix for one column: the data of "why?"."""

    source: str
    values: Sequence[str]
    """A caption for each row: a value, or a group of values."""
    labels: Sequence[str]
    weights: Sequence[Sequence[float | None]]
    """Counts, or shares if `estimated`. None is a query that failed or was not made, never a zero."""
    estimated: bool = False
    phrases: Sequence[str] = ()
    """What was asked: a pattern such as '"{label} {value}"', or examples of it."""
    snippets: Sequence[Snippet] = ()
    note: str = ""
    """A sentence for the user. One that tells of a failure belongs in `notices`."""
    notices: Sequence[str] = ()
    """Passed on, once each, to the table's notices."""
    strength: float = 1.0
    """A name's points from this source are this times log₂ of its LAA."""
    floor: float = 1e-6
    """A lower LAA counts as this, so that one source's zero is no veto."""
    key: str = ""
    """Its key in a candidate's `points`."""
    approximate: Sequence[Sequence[str]] = ()
    """For each row, the labels whose count is the source's estimate."""


@dataclass(frozen=True)
class RankedLabel:
    label: str
    score: float
    """Its share of the odds that the points of all sources give, from 0 to 1."""
    origin: str
    """Such as "language model", "vocabulary", "value kind", "WordNet", "approved before" or the caller's."""
    reason: str = ""
    laa: float | None = None
    """Label-Attribute Affinity by the first of the column's `evidence`; None if that has nothing on it."""
    points: Mapping[str, float] = field(default_factory=dict)
    """By source, for the leading candidates."""
    unstyled: str = ""
    """The label as `evidence` has it, whatever the naming style."""


@dataclass(frozen=True)
class ColumnResult:
    index: int
    label: str | None
    """None only for an empty column, or when the given labels ran out."""
    confidence: float = 0.0
    """The estimated chance that `label` is right."""
    confident: bool = False
    """Taken by "approve all confident"."""
    weak: bool = True
    """To be shown as "not enough evidence"."""
    candidates: Sequence[RankedLabel] = ()
    """`label` first, then the others by score. The joint choice may put a lower score first."""
    evidence: Sequence[Evidence] = ()
    kind: str = ""
    """The recognised kind of value, such as "year" or "isbn"."""
    other_points: float | None = None
    """What all the names with no `points` come to together."""


@dataclass(frozen=True)
class TableResult:
    columns: Sequence[ColumnResult]
    language: str
    subject: str = ""
    model: str = ""
    """The language model that was run, if one was."""
    notices: Sequence[str] = field(default_factory=list)
    format: int = FORMAT

    def as_json(self, *, why: bool) -> dict[str, Any]:
        data = asdict(self)
        for column in () if why else data["columns"]:
            del column["evidence"], column["other_points"]
            for candidate in column["candidates"]:
                del candidate["points"], candidate["unstyled"]
        return data
