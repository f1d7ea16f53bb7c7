"""A ZIP archive of texts, perhaps with brat's tags, or of files of ads, as doccano exports them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.ads.brat import with_annotations
from labelwright.files.ads.json_shapes import DOCCANO_COMMENTS
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.ads.versions import agreed
from labelwright.files.archives import Archive, Member, zip_members
from labelwright.files.content import is_named, is_zip
from labelwright.files.errors import Doubt, Problem, Problems, UnreadableFile
from labelwright.files.json_items import JSON_ENDINGS
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

CONLL_ENDINGS = (".conll", ".iob", ".bio")
_FILES_OF_ADS = (*JSON_ENDINGS, *CONLL_ENDINGS, ".csv", ".tsv")
_NO_AD = re.compile(
    r"(^|/)((readme|licen[sc]e)(\.\w+)?|(annotation|visual|tools|kb_shortcuts)\.conf)$", re.IGNORECASE
)


class Zipped(AdSource):
    """A text's name is its ad's id, and its place in the archive stands for the line."""

    format = "zip"

    def __init__(
        self, stream: BinaryIO, options: Options, read: Callable[[BinaryIO, str, Options], AdSource]
    ) -> None:
        super().__init__(options)
        self._stream, self._open = stream, read
        self.problems = Problems()
        names = [entry.filename for entry in Archive(stream).entries]
        if "[Content_Types].xml" in names:
            raise UnreadableFile(_("The file is an Office document. Save it as plain text."))
        names = [name for name in names if not _NO_AD.search(name) and "/." not in f"/{name}"]
        self._pattern = options.sheet or self._guessed_pattern(names)
        names = list(filter(self._is_wanted, names))
        if options.sheet and not names:
            raise UnreadableFile(_("No file in the archive is named like “%s”.") % options.sheet)
        self._has_several_files_of_ads = sum(is_named(name, *_FILES_OF_ADS) for name in names) > 1

    def _guessed_pattern(self, names: list[str]) -> str:
        """A table beside the texts may list them, or be the ads itself."""
        kinds = Counter(PurePosixPath(n.lower()).suffix for n in names if is_named(n, ".txt", *_FILES_OF_ADS))
        if ".txt" not in kinds or len(kinds) == 1:
            return "*"
        choices = tuple((f"*{ending}", f"*{ending} ({count})") for ending, count in kinds.most_common())
        message = _("The archive holds files of several kinds, and each kind could be the ads.")
        self.doubts["sheet"] = Doubt("sheet", message, choices)
        return choices[0][0]

    def _is_wanted(self, name: str) -> bool:
        return name == self._pattern or fnmatchcase(name.lower(), self._pattern.lower())

    def _read(self) -> Iterator[Ad | Problem]:
        return (
            _one_for_each(self._ads())
            if self._has_several_files_of_ads
            else (ad for _file, ad in self._ads())
        )

    def _ads(self) -> Iterator[tuple[int, Ad | Problem]]:
        """Each with the number of its file. In the order of names, brat's .ann comes before its .txt."""
        self.problems.clear()
        annotations: dict[str, tuple[int, str, str]] = {}
        for number, member in enumerate(zip_members(self._stream), 1):
            name = member.name
            stem = name.rpartition(".")[0].casefold()
            try:
                if is_named(name, ".ann"):
                    annotations[stem] = number, name, self._text(number, member, limits.LINE_LENGTH)
                elif _NO_AD.search(name) or not self._is_wanted(name):
                    self.problems.add(number, _("%s was set aside.") % name)
                elif is_named(name, *_FILES_OF_ADS) and not is_zip(member.stream):
                    yield from ((number, item) for item in self._file_of_ads(member))
                else:
                    ad = Ad(self._text(number, member, limits.CELL_LENGTH), id=name, line=number)
                    yield (
                        number,
                        with_annotations(ad, annotations.pop(stem)[2]) if stem in annotations else ad,
                    )
            except UnreadableFile as error:
                if isinstance(error, limits.OverLimit) and is_named(name, *_FILES_OF_ADS):
                    raise
                yield number, self._reject(number, f"{name}: {error}")
        for number, name, _content in annotations.values() if self._pattern in {"*", "*.txt"} else ():
            yield number, self._reject(number, _("%s has no text beside it.") % name)

    def _text(self, number: int, member: Member, limit: limits.Limit) -> str:
        if is_named(member.name, ".ann") and not member.stream.read(64).strip():
            return ""
        text = TextFile(member.stream, self.options.encoding)
        content = text.read(limit, _("The ad"))
        for problem in text.problems:
            self.problems.add(number, f"{member.name}, {problem}")
        self._adopt(member.name, [text.encoding_doubt] if text.encoding_doubt else [])
        return content.rstrip("\r\n")

    def _file_of_ads(self, member: Member) -> Iterator[Ad | Problem]:
        source = self._open(member.stream, member.name, replace(self.options, format="", sheet=""))
        if "sheet" in source.doubts or "format" in source.doubts:  # Here those options mean the archive.
            raise UnreadableFile(_("It can be read in several ways. Add it on its own, outside the archive."))
        if self.column in source.columns:  # Files that are alike are read alike.
            source.column = self.column
            source.doubts.pop("column", None)
        self.columns, self.column = self.columns or source.columns, self.column or source.column
        for item in source.unchecked():
            yield (
                self._reject(item.line, f"{member.name}: {item.message}")
                if isinstance(item, Problem)
                else item
            )
        for problem in source.problems:
            if not problem.rejected:
                self.problems.add(problem.line, f"{member.name}: {problem.message}")
        self._adopt(member.name, source.doubts.values())

    def _adopt(self, name: str, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            self.doubts.setdefault(doubt.option, replace(doubt, message=f"{name}: {doubt.message}"))


def _one_for_each(items: Iterable[tuple[int, Ad | Problem]]) -> Iterator[Ad | Problem]:
    """doccano writes a file for each member of a project, and each file has all the ads."""
    versions: dict[object, list[Ad]] = defaultdict(list)
    seen: Counter[object] = Counter()
    for place, (file, item) in enumerate(items):
        if isinstance(item, Problem):
            yield item
        elif item.id is None and DOCCANO_COMMENTS not in item.fields:
            versions[place].append(item)
        else:
            fields = {k: v for k, v in item.fields.items() if k not in {DOCCANO_COMMENTS, "relations"}}
            same = item.id, item.text, json.dumps(fields, sort_keys=True)
            seen[file, same] += 1
            versions[same, seen[file, same]].append(item)
    yield from map(agreed, versions.values())
