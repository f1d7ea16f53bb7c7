"""The columns of a target table, from a CREATE TABLE or from a table with a header."""

from dataclasses import dataclass, field

from labelwright.files.errors import Problem


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"
    required: bool = False
    repeats: bool | None = None
    """Whether one record may fill it several times. None leaves that to be inferred."""
    key: bool = False


@dataclass(frozen=True)
class Target:
    columns: tuple[Column, ...]
    rows: list[list[str]] = field(default_factory=list)
    name: str = ""
    problems: list[Problem] = field(default_factory=list)
