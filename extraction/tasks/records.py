"""The records of an intake, whatever it came from. Each reading starts from the top."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from django.utils.translation import gettext as _

from extraction.models import Intake, Kind
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import Problem
from labelwright.files.records import Element, Record, check_labels, read_records
from labelwright.files.records.pages import PageList, read_page
from labelwright.files.records.reading import LONGEST_SOURCE, is_page, page_text, site_name
from labelwright.files.tables import TableOptions
from labelwright.projects.models import Upload
from labelwright.projects.uploads import open_upload
from labelwright.relations import catalogue

Item = Record | Problem


class Origin:
    def __init__(self, intake: Intake) -> None:
        self._intake, self._options = intake, intake.options
        self._names = {column.pk: column.name for column in intake.target.columns()}
        self.column_ids = {name: column_id for column_id, name in self._names.items()}
        self._how = TableOptions(
            **{name: self._options.get(name, "") for name in ("encoding", "separator", "first_row")}
        )
        default = site_name(intake.name) if intake.upload else intake.name[:LONGEST_SOURCE]
        self._source = self._options.get("source") or default

    @cached_property
    def is_page(self) -> bool:
        upload = self._intake.upload
        if not upload or self._intake.kind != Kind.RECORDS:
            return False
        return is_page(open_upload(upload), upload.name, self._how.encoding)

    @cached_property
    def page(self) -> PageList | None:
        if not (self._intake.upload and self.is_page):
            return None
        html = page_text(open_upload(self._intake.upload), self._how.encoding)
        return read_page(html, self._options.get("selector", ""))

    def items(self) -> Iterator[Item]:
        if self._intake.kind == Kind.LABELLED:
            return (self._labelled(item) if isinstance(item, Record) else item for item in self._records())
        if self._intake.kind == Kind.ROWS:
            return self._own_rows()
        return self._records()

    def _records(self) -> Iterator[Item]:
        upload = self._intake.upload
        if self.page:
            yield from (Record(self._source, found, line) for line, found in enumerate(self.page.records, 1))
        elif upload:
            yield from read_records(open_upload(upload), upload.name, self._how, source=self._source)
        else:
            relation = catalogue.resolve(self._intake.created_by, self._intake.relation)
            if self._options.get("approved_only"):
                relation = relation.narrowed(None)
                if not relation.count():
                    raise LabelwrightError(
                        _("It has no approved rows. Approve some, or take the model’s too.")
                    )
            keys = [column.name for column in relation.own_columns()]
            for line, row in enumerate(relation.rows(), 1):
                yield self._row(line, row.texts()[: len(keys)], keys, [None] * len(keys))

    def _labelled(self, record: Record) -> Item:
        if not record.labelled:
            return Problem(record.line, _("No element of the record has a “label”."), rejected=True)
        return check_labels(record, self.column_ids)

    def _own_rows(self) -> Iterator[Item]:
        labels = [self._names.get(column_id) for column_id in self._options["columns"]]
        keys = [label or "?" for label in labels]
        if upload := self._intake.upload:
            for row in schemas.target_rows(schemas.open_target_table(open_upload(upload), upload.name)):
                yield row if isinstance(row, Problem) else self._row(row.line, row.cells, keys, labels)
            return
        relation = catalogue.resolve(self._intake.created_by, self._intake.relation).narrowed(None)
        if len(relation.own_columns()) != len(labels):
            message = _("The columns of “%s” have changed since it was chosen.")
            raise LabelwrightError(message % self._intake.name)
        for line, related in enumerate(relation.rows(), 1):
            yield self._row(line, related.texts()[: len(keys)], keys, labels)

    def _row(self, line: int, cells: Sequence[str], keys: list[str], labels: Sequence[str | None]) -> Item:
        fields = zip(cells, labels, keys, strict=True)
        elements = tuple(Element(cell, label, key=key) for cell, label, key in fields if cell.strip())
        if not elements:
            return Problem(line, _("The row is empty."), True)
        return Record(self._source, elements, line, in_table=True)


def check_selector(upload: Upload, selector: str) -> None:
    """Raises if it picks nothing, so that a slip of the hand does not replace a good reading."""
    read_page(page_text(open_upload(upload)), selector)
