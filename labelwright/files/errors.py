"""What can be wrong with a file: all of it, or one line."""

from collections.abc import Iterator
from dataclasses import dataclass

from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _


class UnreadableFile(LabelwrightError):
    """Nothing can be taken from the file. The text omits the file's name, which the caller adds."""


@dataclass(frozen=True)
class Doubt:
    """A file can be read in several ways. Readers go on with the first choice; callers wait for an answer."""

    option: str
    """The option that settles it."""
    message: str
    choices: tuple[tuple[str, str], ...]
    """Each value that the option may be given, with its caption."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Problem:
    """Something to tell the user about one line of a file that is otherwise good."""

    line: int
    message: str
    rejected: bool = False
    doubt: Doubt | None = None
    """The question, where a reader reports its doubts and its problems as one list."""

    @classmethod
    def asking(cls, doubt: Doubt) -> "Problem":
        return cls(1, doubt.message, doubt=doubt)

    def __str__(self) -> str:
        return _("line %(line)s: %(message)s") % {"line": self.line, "message": self.message}


def unlisted_in_words(count: int) -> str:
    return _("More lines have problems that are not listed: %d.") % count


class Problems:
    """The first problems of a file, in line order, and a count of them all."""

    _KEPT = 100

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.total = 0
        self.rejected = 0
        self._first: list[Problem] = []

    def add(self, line: int, message: str, *, rejected: bool = False) -> Problem:
        problem = Problem(line, message, rejected)
        self.total += 1
        self.rejected += rejected
        # Rejections have their own allowance, so that mere warnings never crowd them out.
        if (self.rejected if rejected else self.total - self.rejected) <= self._KEPT:
            self._first.append(problem)
        return problem

    @property
    def unlisted(self) -> int:
        return self.total - len(self._first)

    def warnings(self) -> Iterator[Problem]:
        """For a reader that gives out each rejection itself. A count of those not listed goes first."""
        listed = [problem for problem in self if not problem.rejected]
        if count := self.total - self.rejected - len(listed):
            yield Problem(listed[-1].line, unlisted_in_words(count))
        yield from listed

    def __iter__(self) -> Iterator[Problem]:
        return iter(sorted(self._first, key=lambda problem: problem.line))

    def __bool__(self) -> bool:
        return self.total > 0
