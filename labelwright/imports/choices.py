"""What a person, or a script, says of a later file. It is kept in `File.later`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from labelwright.later_files.types import Mode

#: Its source is to be recognised; it is the first file of a source.
AUTO, NEW = "auto", "new"
#: Before a file's id: the source is that file's.
FILE = "file:"


@dataclass(frozen=True)
class Choices:
    #: One of the above, or a `Series.reference`. Empty for an upload that nobody previews.
    of: str = ""
    mode: Mode | Literal[""] = ""
    #: The source's names for its columns, or their titles.
    key: list[str] = field(default_factory=list)
    #: As `Following.with_choices` takes them.
    columns: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Choices":
        return cls(**stored)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}
