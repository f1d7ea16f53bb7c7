"""Ads as JSON or JSONL: plain objects, plain strings, or the exports of other tagging tools."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from labelwright.files.ads.documents import amount_in, lists_in, paths, text_of
from labelwright.files.ads.json_shapes import Parts, spacy_parts, take_apart
from labelwright.files.ads.objects import Item, ads_of
from labelwright.files.ads.prose import rivals
from labelwright.files.ads.source import TextSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import JsonItem, is_large_object, json_items, numbered, starts_with_object
from labelwright.files.json_lists import choose_list, streamed_lists, streamed_rows
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_SAMPLE = 200


class JsonAds(TextSource):
    format = "json"

    def __init__(self, text: TextFile, options: Options) -> None:
        super().__init__(text, options)
        self._is_large = is_large_object(text)
        first = [] if self._is_large else list(islice(json_items(text), 2))
        self._is_one_document = len(first) == 1 and starts_with_object(text)
        lists = streamed_lists(text) if self._is_large else {}
        if first and isinstance(first[0], JsonItem):
            lists = lists_in(first[0].value, is_whole_file=self._is_one_document)
        #: The path of the list that holds the ads, if they stand in a document or in pages of results.
        self._list = self._chosen_list(lists) if lists else None
        self._other_lists = [path for path in lists if path != self._list]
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

    def _chosen_list(self, lists: dict[str, list[Any]]) -> str:
        """By their names, or else by how much they say. Of a large document, only a row of each is known."""
        path, doubt = choose_list(lists, self.options.sheet)
        if doubt and not self._is_large:
            path, *others = rivals({name: amount_in(lists[name]) for name, _caption in doubt.choices})
            doubt = (
                replace(doubt, choices=tuple((name, name) for name in [path, *others])) if others else None
            )
        if doubt:
            self.doubts["sheet"] = doubt
        return path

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
        for item in self._values():
            if isinstance(item, Problem):
                yield item
            elif isinstance(item.value, str):
                yield Item(item.line, Parts({self.column: item.value}))
            elif (spacy := spacy_parts(item.value)) is not None:
                yield from (Item(item.line, parts) for parts in spacy)
            elif isinstance(item.value, dict):
                yield Item(item.line, take_apart(item.value))
            else:
                yield self._reject(item.line, _("An object with “%s” was expected.") % self.column)

    def _values(self) -> Iterator[JsonItem | Problem]:
        if self._list is None:
            yield from json_items(self._text)
            return
        if self._is_large:
            yield from numbered(streamed_rows(self._text, self._list, numbers_as_text=False))
        for item in () if self._is_large else json_items(self._text):
            found = None
            if isinstance(item, JsonItem) and self._is_one_document:
                found = lists_in(item.value, is_whole_file=True)[self._list]
            elif isinstance(item, JsonItem) and isinstance(item.value, dict):
                found = dict(paths(item.value)).get(self._list)
            yield from (JsonItem(item.line, each) for each in found) if isinstance(found, list) else [item]
        if self._other_lists:
            message = _("The ads were read from “%(name)s”. These lists were set aside: %(names)s.")
            self.problems.add(1, message % {"name": self._list, "names": ", ".join(self._other_lists)})

    def _read(self) -> Iterator[Ad | Problem]:
        return ads_of(self, self._items(), self._sample)
