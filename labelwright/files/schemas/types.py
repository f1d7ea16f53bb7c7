"""A target table, wherever its columns came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.translation import gettext as _
from labelwright.values.rules import Rules

LONGEST_NAME = 200
_NAMES_LISTED = 50


@dataclass(frozen=True)
class Column(Rules):
    repeats: bool | None = field(default=None, kw_only=True)
    """Whether one record may fill it several times. None leaves that to be inferred."""


@dataclass(frozen=True)
class Target:
    columns: tuple[Column, ...]
    rows: list[list[str]] = field(default_factory=list)
    name: str = ""
    problems: list[Problem] = field(default_factory=list)


class SeveralTables(UnreadableFile):
    """One of `names` must be chosen."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = list(names)


def choose_table(names: Sequence[str], wanted: str) -> int:
    """The place of the wanted table, or of the only one. Its letter case and schema may be left out."""
    listed = ", ".join(names[:_NAMES_LISTED]) + (", …" if len(names) > _NAMES_LISTED else "")
    if wanted in names:
        return names.index(wanted)
    ending = f".{wanted}".casefold()
    fitting = [at for at, name in enumerate(names) if not wanted or f".{name}".casefold().endswith(ending)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise SeveralTables(_("There are several tables. Choose one of: %s.") % listed, names)
    message = _("There is no table named “%(name)s”. Choose one of: %(names)s.")
    raise SeveralTables(message % {"name": wanted, "names": listed}, names)


def check_names(names: Sequence[str]) -> None:
    """Refuses names that could not be told apart, here or in a database."""
    if not names:
        raise UnreadableFile(_("The target has no columns."))
    limits.COLUMNS.check(len(names), _("The target"))
    seen: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if not name.strip():
            raise UnreadableFile(
                _("Column %(number)s of the target has no name. Give each column one.") % {"number": number}
            )
        if len(name) > LONGEST_NAME:
            raise UnreadableFile(
                _("The name of column %(number)s is longer than %(longest_name)s characters.")
                % {"number": number, "longest_name": LONGEST_NAME}
            )
        if (first := seen.setdefault(name.strip().casefold(), number)) != number:
            raise UnreadableFile(
                _(
                    "Columns %(first)s and %(number)s of the target are both named “%(name)s”. Give each "
                    "its own name, or keep one and let it repeat."
                )
                % {"first": first, "number": number, "name": name}
            )
