"""Streams the XML inside a workbook.

Workbook libraries build a sheet's whole grid first: one far-away cell exhausts memory, and a preview waits
for the last row.
"""

from collections.abc import Iterator
from xml.parsers import expat

from labelwright.files import limits
from labelwright.files.archives import Archive
from labelwright.files.errors import UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

DAMAGED = gettext_noop("The workbook is damaged. Open it in a spreadsheet program and save it again.")
_DEEPEST = 200


class _LocalNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        if len(self) > 10_000:
            raise UnreadableFile(_(DAMAGED))
        self[name] = name.rpartition(":")[2]
        return self[name]


class PartReader:
    """Subclasses handle `start` and `end` of elements, named without prefixes, and find text in `pieces`."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None: ...

    def end(self, name: str) -> None: ...

    def steps(self, archive: Archive, part: str) -> Iterator[None]:
        """Pauses after each piece of the part, so that the caller can take what has been found."""
        if not (entry := archive.find(part)):
            raise UnreadableFile(_(DAMAGED))
        parser, longest, fed = self._parser(), limits.LINE_LENGTH.value, 0
        try:
            for chunk in archive.chunks(entry):
                parser.Parse(chunk)
                fed += len(chunk)
                if fed - parser.CurrentByteIndex > longest or self.depth > _DEEPEST:
                    raise UnreadableFile(_(DAMAGED))
                if sum(map(len, self.pieces)) > longest:
                    raise limits.CELL_LENGTH.refusal(_("A cell"))
                yield
            parser.Parse(b"", True)
        except (expat.ExpatError, ValueError, LookupError, OverflowError) as error:
            raise UnreadableFile(_(DAMAGED)) from error
        yield

    def _parser(self) -> expat.XMLParserType:
        local, on_start, on_end = _LocalNames(), self.start, self.end

        def start(name: str, attributes: dict[str, str]) -> None:
            self.depth += 1
            on_start(local[name], attributes)

        def end(name: str) -> None:
            self.depth -= 1
            on_end(local[name])

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = self.pieces.append
        parser.StartDoctypeDeclHandler = _refuse_doctype
        return parser


def _refuse_doctype(*_declaration: object) -> None:
    """No workbook has one, and its entities could expand without bound."""
    raise UnreadableFile(_(DAMAGED))


class _Collector(PartReader):
    def __init__(self, names: tuple[str, ...]) -> None:
        super().__init__()
        self.names = names
        self.found: list[tuple[str, dict[str, str]]] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.pieces.clear()
        if name in self.names:
            if len(self.found) > 500_000:
                raise UnreadableFile(_(DAMAGED))
            self.found.append((name, {key.rpartition(":")[2]: value for key, value in attributes.items()}))


def elements(archive: Archive, part: str, *names: str) -> list[tuple[str, dict[str, str]]]:
    """The named elements of a small part, in order, with their attributes; none if the part is absent."""
    collector = _Collector(names)
    for _step in collector.steps(archive, part) if archive.find(part) else ():
        pass
    return collector.found
