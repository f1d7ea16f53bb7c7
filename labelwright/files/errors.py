"""What can be wrong with a file: all of it, or one line."""

from dataclasses import dataclass

from labelwright.errors import LabelwrightError


class UnreadableFile(LabelwrightError):
    """Nothing can be taken from the file. The text omits the file's name, which the caller adds."""


@dataclass(frozen=True)
class Problem:
    """Something to tell the user about one line of a file that is otherwise good."""

    line: int
    message: str
    rejected: bool = False

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"
