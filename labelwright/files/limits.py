"""How much a file, a project or a run may hold. Each limit is a setting, read when it is used."""

from dataclasses import dataclass

from labelwright import environment
from labelwright.files.errors import UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop, grouped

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

    def refusal(self, what: str = "") -> OverLimit:
        """`what` is the subject of the sentence; by default, the file."""
        complaint = _(self.complaint) % {
            "what": what or _("The file"),
            "limit": grouped(self.value // self.unit),
        }
        return OverLimit(
            complaint + " " + _("Set %(setting)s to raise this limit.") % {"setting": self.setting}
        )

    def check(self, amount: int, what: str = "") -> None:
        if amount > self.value:
            raise self.refusal(what)


_TOO_LONG = gettext_noop("%(what)s is longer than %(limit)s characters.")
FILE_SIZE = Limit("LABELWRIGHT_MAX_FILE_MB", 200, gettext_noop("%(what)s is larger than %(limit)s MB."), _MB)
UNPACKED_SIZE = Limit(
    "LABELWRIGHT_MAX_UNPACKED_MB", 1024, gettext_noop("%(what)s unpacks to more than %(limit)s MB."), _MB
)
HTML_SIZE = Limit(
    "LABELWRIGHT_MAX_HTML_MB", 20, gettext_noop("%(what)s holds more than %(limit)s MB of HTML."), _MB
)
ROWS = Limit(
    "LABELWRIGHT_MAX_ROWS", 1_000_000, gettext_noop("%(what)s has more than %(limit)s rows, ads or records.")
)
COLUMNS = Limit("LABELWRIGHT_MAX_COLUMNS", 1_000, gettext_noop("%(what)s has more than %(limit)s columns."))
CELL_LENGTH = Limit("LABELWRIGHT_MAX_CELL_CHARACTERS", 100_000, _TOO_LONG)
LINE_LENGTH = Limit("LABELWRIGHT_MAX_LINE_CHARACTERS", 10_000_000, _TOO_LONG)
JSON_DEPTH = Limit(
    "LABELWRIGHT_MAX_JSON_DEPTH", 64, gettext_noop("%(what)s is nested more than %(limit)s deep.")
)
HTML_DEPTH = Limit(
    "LABELWRIGHT_MAX_HTML_DEPTH", 1_000, gettext_noop("%(what)s has HTML nested more than %(limit)s deep.")
)
ATTRIBUTES = Limit(
    "LABELWRIGHT_MAX_ATTRIBUTES", 200, gettext_noop("%(what)s has more than %(limit)s attributes.")
)
LABELS = Limit("LABELWRIGHT_MAX_LABELS", 5_000, gettext_noop("%(what)s has more than %(limit)s labels."))
SOURCES = Limit(
    "LABELWRIGHT_MAX_SOURCES",
    2_000,
    gettext_noop("%(what)s has more than %(limit)s sources. A source is a site, not a page."),
)


def check_settings() -> None:
    for limit in globals().values():
        if isinstance(limit, Limit):
            limit.check(0)


def line_named(line: int) -> str:
    return _("Line %(line)s") % {"line": line}


def cell_named(line: int) -> str:
    return _("A cell on line %(line)s") % {"line": line}


def json_named(line: int) -> str:
    return _("The JSON on line %(line)s") % {"line": line}
