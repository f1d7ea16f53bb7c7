"""An XLSX workbook's shared strings, read only as far as they are needed."""

import re
import struct
import weakref
from tempfile import SpooledTemporaryFile

from labelwright.files import limits
from labelwright.files.archives import Archive
from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.xml_parts import DAMAGED, PartReader
from labelwright.files.text import storable
from labelwright.translation import gettext as _

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_MEMORY = 100_000_000
_PLACE = struct.Struct("QI")


def unescaped(text: str) -> str:
    """XLSX writes what XML cannot hold as _x000D_."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).encode("utf-16", "surrogatepass")
    return storable(units.decode("utf-16", "replace"))


class StringReader(PartReader):
    """Gathers a string's runs, without the phonetic guides of Japanese text."""

    def __init__(self) -> None:
        super().__init__()
        self.string = ""
        self.in_guide = False
        self._longest = limits.CELL_LENGTH.value

    def end_run(self) -> None:
        if not self.in_guide:
            self.string += unescaped("".join(self.pieces))
            if len(self.string) > self._longest:
                raise limits.CELL_LENGTH.refusal(_("A cell"))


class SharedStrings(StringReader):
    """The first strings, which are the most used, stay in memory; the rest go to temporary files."""

    def __init__(self, archive: Archive, part: str) -> None:
        super().__init__()
        self._steps = self.steps(archive, part)
        self._first: list[str] = []
        self._count = self._size = 0
        self._texts, self._places = files = [SpooledTemporaryFile(1_000_000) for _ in range(2)]  # noqa: SIM115
        for file in files:
            weakref.finalize(self, file.close)

    def __getitem__(self, index: int) -> str:
        while index >= self._count:
            self._texts.seek(0, 2)
            self._places.seek(0, 2)
            if next(self._steps, False) is False:
                raise UnreadableFile(_(DAMAGED))
        if index < 0:
            raise UnreadableFile(_(DAMAGED))
        if index < len(self._first):
            return self._first[index]
        self._places.seek((index - len(self._first)) * _PLACE.size)
        start, length = _PLACE.unpack(self._places.read(_PLACE.size))
        self._texts.seek(start)
        return self._texts.read(length).decode()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.pieces.clear()
        if name == "rPh":
            self.in_guide = True

    def end(self, name: str) -> None:
        if name == "t":
            self.end_run()
        elif name == "si":
            self._keep(self.string)
            self.string = ""
        elif name == "rPh":
            self.in_guide = False

    def _keep(self, string: str) -> None:
        self._count += 1
        self._size += 60 + 2 * len(string)
        if self._size < _MEMORY:
            self._first.append(string)
        else:
            start = self._texts.tell()
            self._places.write(_PLACE.pack(start, self._texts.write(string.encode())))
