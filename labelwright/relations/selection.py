"""Which rows and columns of a relation are wanted, and in which order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

#: For `Selection.flagged`.
ANY = "@any"
#: For `Selection.sort`: by how sure the model is of the row.
CONFIDENCE = "@row-confidence"


@dataclass(frozen=True)
class Filter:
    column: str
    #: Any of these, written plainly. "" stands for an empty cell.
    values: Sequence[str] = ()
    #: Both are included.
    minimum: str = ""
    maximum: str = ""


@dataclass(frozen=True)
class Selection:
    """A column is given by its name or its reference. `dataclasses.asdict` gives what `of` reads."""

    #: None keeps approved rows only.
    min_confidence: float | None = None
    #: Pairs of a column and its name in the export, which is "" for its own. None keeps every column.
    columns: Sequence[Sequence[str]] | None = None
    origin: bool = False
    search: str = ""
    filters: Sequence[Filter] = ()
    #: Keeps the rows with a flag in this column, or in ANY.
    flagged: str = ""
    source: str = ""
    #: A key of `Relation.states`.
    state: str = ""
    #: Keeps only the model's rows, up to this confidence.
    max_confidence: float | None = None
    #: Keeps the rows that have the same key as the row with this id.
    same_key: int | None = None
    sort: str = ""
    descending: bool = False

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Selection":
        return replace(cls(**stored), filters=[Filter(**each) for each in stored.get("filters", ())])

    def by_reference(self, reference: Callable[[str], str]) -> "Selection":
        """The same choices, in a form that outlasts a rename."""
        columns = self.columns and [
            (reference(own), name or ("" if own == reference(own) else own)) for own, name in self.columns
        ]
        return replace(
            self,
            columns=columns,
            filters=[replace(each, column=reference(each.column)) for each in self.filters],
            flagged=self.flagged if self.flagged in ("", ANY) else reference(self.flagged),
            sort=self.sort if self.sort in ("", CONFIDENCE) else reference(self.sort),
        )
