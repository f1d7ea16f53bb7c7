"""Ads as JSON or JSONL: plain objects, plain strings, or the exports of other tagging tools."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from labelwright.files.ads.documents import amount_in, lists_in, paths, text_of
from labelwright.files.ads.json_shapes import Parts, spacy_parts, take_apart
from labelwright.files.ads.objects import Item, ads_of
from labelwright.files.ads.prose import rivals
from labelwright.files.ads.source import TextSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import Doubt, Problem, UnreadableFile
from labelwright.files.json_items import JsonItem, json_items
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_SAMPLE = 500


class JsonAds(TextSource):
    format = "json"

    def __init__(self, text: TextFile, options: Options) -> None:
        super().__init__(text, options)
        first = list(islice(json_items(text), 2))
        self._is_one_document = len(first) == 1 and not text.head.lstrip().startswith("[")
        #: The path of the list that holds the ads, if they stand in a document or in pages of results.
        self._list = self._chosen_list(first[0].value) if first and isinstance(first[0], JsonItem) else None
        self.column = options.column or "text"
        self._sample = [item for item in islice(self._items(), _SAMPLE) if isinstance(item, Item)]
        samples = defaultdict(list)
        for item in self._sample:
            for path, value in paths(item.parts.content):
                if (found := text_of(path, value)) is not None:
                    samples[path].append(found)
        self.columns = list(samples)
        if samples:
            self.column = self._chosen_column() if options.column else self._guess_column(samples)

    def _chosen_list(self, document: Any) -> str | None:
        lists = lists_in(document, is_whole_file=self._is_one_document)
        if not lists:
            return None
        if self.options.sheet in lists:
            return self.options.sheet
        if self.options.sheet and len(lists) > 1:
            message = _("There is no list “%(name)s”. The lists are %(names)s.")
            raise UnreadableFile(message % {"name": self.options.sheet, "names": ", ".join(lists)})
        likely = rivals({path: amount_in(items) for path, items in lists.items()})
        if len(likely) > 1:
            message = _("The ads could be in “%(first)s” or in “%(second)s”.")
            names = {"first": likely[0], "second": likely[1]}
            self.doubts["sheet"] = Doubt("sheet", message % names, tuple((path, path) for path in likely))
        return likely[0]

    def _chosen_column(self) -> str:
        """A nested key may be given without those above it."""
        wanted = self.options.column
        if wanted in self.columns:
            return wanted
        matching = [path for path in self.columns if f".{path}".casefold().endswith(f".{wanted}".casefold())]
        if len(matching) != 1:
            message = _("No text is under “%(key)s”. The keys are %(keys)s.")
            raise UnreadableFile(message % {"key": wanted, "keys": ", ".join(self.columns)})
        return matching[0]

    def _items(self) -> Iterator[Item | Problem]:
        for item in json_items(self._text):
            if isinstance(item, Problem):
                yield item
                continue
            for value in self._unwrapped(item):
                if isinstance(value, str):
                    yield Item(item.line, Parts({self.column: value}))
                elif (spacy := spacy_parts(value)) is not None:
                    yield from (Item(item.line, parts) for parts in spacy)
                elif isinstance(value, dict):
                    yield Item(item.line, take_apart(value))
                else:
                    yield self._reject(item.line, _("An object with “%s” was expected.") % self.column)

    def _unwrapped(self, item: JsonItem) -> list[Any]:
        if self._list is None or not isinstance(item.value, dict):
            return [item.value]
        if not self._is_one_document:
            found = dict(paths(item.value)).get(self._list)
            return found if isinstance(found, list) else [item.value]
        lists = lists_in(item.value, is_whole_file=True)
        if others := [path for path in lists if path != self._list]:
            message = _("The ads were read from “%(name)s”. These lists were set aside: %(names)s.")
            self.problems.add(item.line, message % {"name": self._list, "names": ", ".join(others)})
        return lists[self._list]

    def _read(self) -> Iterator[Ad | Problem]:
        return ads_of(self, self._items(), self._sample)
