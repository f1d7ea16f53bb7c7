"""Reads a list of the user's own names: typed, a CREATE TABLE, a header row or another table's columns."""

import io
import json
import re
from collections.abc import Iterator

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from labeling.engine.label_lists import read_labels
from labeling.models import LONGEST_NAME
from labeling.selectors.name_lists import lists_of
from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.imports.importer import Importer, NumberedRow, Preview, Row
from labelwright.imports.models import Source
from labelwright.projects.uploads import open_upload

# A tab cannot be typed into a page, so "=" does before a weight too.
_TYPED_WEIGHT = re.compile(rb" *= *(?=[\d.,]+\s*$)", re.MULTILINE)


class NameListImporter(Importer):
    """A name is a row. They are few, and stay in the file's details."""

    form = forms.Form

    def preview(self) -> Preview:
        self._weights()
        return Preview(self.form())

    def accepted(self, user: User) -> None:
        self.file.details = {"names": list(self._weights().items())}
        self.file.save(update_fields=["details"])

    def read(self) -> Iterator[Row]:
        for line, (name, _weight) in enumerate(self.file.details["names"], 1):
            yield Row(line, name, None)

    def store(self, source: Source, rows: list[NumberedRow]) -> None:
        pass

    def discard(self, source: Source) -> None:
        pass

    def _weights(self) -> dict[str, float]:
        preference = float(self.file.options.get("preference", 1))
        weights = {name: weight * preference for name, weight in self._pairs()}
        limits.LABELS.check(len(weights), _("The list"))
        others = lists_of(self.project).exclude(pk=self.file.pk)
        listed = {name for each in others for name, _weight in each.details["names"]}
        limits.LABELS.check(len(weights.keys() | listed), _("With this, the project"))
        for name, weight in weights.items():
            if len(name) > LONGEST_NAME:
                raise UnreadableFile(_("“%s…” is too long for a name.") % name[:30])
            if not 0 < weight <= 1e6:
                raise UnreadableFile(_("The weight of “%s” must be above 0, and at most a million.") % name)
        if not weights:
            raise UnreadableFile(_("It lists no labels."))
        return weights

    def _pairs(self) -> list[tuple[str, float]]:
        stream, name = open_upload(self.file.upload), self.file.upload.name
        match self.file.options.get("format"):
            case "json":
                return [(label, weight) for label, weight in json.load(stream)]
            case "lines":
                stream, name = io.BytesIO(_TYPED_WEIGHT.sub(b"\t", stream.read())), ""
            case "header":
                name = "header.csv"
        return [(candidate.label, candidate.weight) for candidate in read_labels(stream, name)]
