"""How much a file may hold. Each limit is a setting, read when it is used."""

from dataclasses import dataclass

from labelwright import environment
from labelwright.files.errors import UnreadableFile

_MB = 1024 * 1024


class OverLimit(UnreadableFile):
    """Names the limit that was passed and the setting that raises it."""


@dataclass(frozen=True)
class Limit:
    setting: str
    default: int
    complaint: str
    unit: int = 1

    @property
    def value(self) -> int:
        """In bytes, for sizes. Read it once before a loop: it looks at the environment."""
        return environment.whole_number(self.setting, self.default) * self.unit

    def refusal(self, what: str = "The file") -> OverLimit:
        complaint = self.complaint.format(f"{self.value // self.unit:,}")
        return OverLimit(f"{what} {complaint}, which is the limit. Set {self.setting} to raise it.")

    def check(self, amount: int, what: str = "The file") -> None:
        if amount > self.value:
            raise self.refusal(what)


FILE_SIZE = Limit("LABELWRIGHT_MAX_FILE_MB", 200, "is larger than {} MB", _MB)
UNPACKED_SIZE = Limit("LABELWRIGHT_MAX_UNPACKED_MB", 1024, "unpacks to more than {} MB", _MB)
HTML_SIZE = Limit("LABELWRIGHT_MAX_HTML_MB", 20, "holds more than {} MB of HTML", _MB)
ROWS = Limit("LABELWRIGHT_MAX_ROWS", 1_000_000, "has more than {} rows, ads or records")
COLUMNS = Limit("LABELWRIGHT_MAX_COLUMNS", 1_000, "has more than {} columns")
CELL_LENGTH = Limit("LABELWRIGHT_MAX_CELL_CHARACTERS", 100_000, "is longer than {} characters")
LINE_LENGTH = Limit("LABELWRIGHT_MAX_LINE_CHARACTERS", 10_000_000, "is longer than {} characters")
JSON_DEPTH = Limit("LABELWRIGHT_MAX_JSON_DEPTH", 64, "is nested more than {} deep")
HTML_DEPTH = Limit("LABELWRIGHT_MAX_HTML_DEPTH", 1_000, "has HTML nested more than {} deep")
