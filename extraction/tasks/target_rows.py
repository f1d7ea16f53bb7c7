"""Files of the target's own rows. Where there is no target yet, the first of them sets it."""

from collections.abc import Iterator, Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from extraction.engine.identities import row_identity
from extraction.forms import ValuesForm
from extraction.models import Column, Kind, Target
from extraction.services import files, targets
from extraction.tasks import copies
from extraction.tasks.storing import SetImporter, elements_of, table_row
from labelwright.errors import LabelwrightError
from labelwright.files import schemas
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.records import Record
from labelwright.files.tables import Table
from labelwright.imports import tables
from labelwright.imports.importer import Preview, Row
from labelwright.imports.models import Source
from labelwright.projects.uploads import open_upload

_Rows = Iterator[tuple[int, Sequence[str]] | Problem]


class RowsImporter(SetImporter):
    form = ValuesForm

    def preview(self) -> Preview:
        if self.file.is_copy:
            found = Preview(ValuesForm().keep("decimal", "date_order"), tables.TEMPLATE)
            found.context = tables.first_rows(*copies.read(self.file))
        else:
            table = self._table()
            form = ValuesForm(table=table, options=tables.options(self.file)).drop("first_row")
            context = tables.first_rows(table.header or [], table.rows())
            found = Preview(form, tables.TEMPLATE, context, table.doubts, list(table.problems))
            found.sheets, found.sheet = table.sheets, table.sheet
        try:
            header = self._header()
            if self._has_target():
                self._columns(header)
            if not found.context["rows"]:
                found.error = _("It has no rows under its header.")
        except LabelwrightError as error:
            found.error = str(error)
        return found

    def unreadable(self, error: str) -> Preview:
        return Preview(ValuesForm().drop("first_row"), error=error)

    def accepted(self, user: User) -> None:
        """Its columns are settled now, as they may be renamed before the job starts."""
        found = self._described()
        if not self._has_target():
            targets.create(self.project, user, found.name, found.columns)
        header = [column.name for column in found.columns]
        self.file.details |= {"header": header, "columns": [column.pk for column in self._columns(header)]}
        self.file.save(update_fields=["details"])

    def with_problems(self) -> Iterator[Record | Problem]:
        columns = self._columns(self._header())
        keys = [*map(_key, columns)]
        self._ids = {key: column.pk for key, column in zip(keys, columns, strict=True)}
        for item in self._rows():
            yield item if isinstance(item, Problem) else table_row("", item[0], keys, item[1])

    def row(self, record: Record) -> Row:
        elements, labels = elements_of(record), [self._ids[element.key] for element in record.elements]
        return Row(record.line, row_identity(elements, labels), (elements, labels))

    def field_units(self) -> dict[str, str]:
        if not (units := super().field_units()):
            return {}
        pairs = zip(self._header(), self._columns(self._header()), strict=True)
        return {_key(column): units[name] for name, column in pairs if name in units}

    def name(self, source_name: str) -> str:
        return ""

    def choose_source(self, name: str) -> Source:
        """One for all, so that files may overlap."""
        known = self.project.sources.filter(holdings__file__kind=Kind.ROWS).first()
        return known or Source.objects.create(project=self.project)

    def _table(self) -> Table:
        if not files.is_table(self.file):
            raise UnreadableFile(_("It is not a table with a header and rows."))
        return schemas.open_target_table(
            open_upload(self.file.upload), self.file.name, tables.options(self.file)
        )

    def _rows(self) -> _Rows:
        return copies.read(self.file)[1] if self.file.is_copy else schemas.target_rows(self._table())

    def _described(self) -> schemas.Target:
        if not self.file.is_copy:
            return targets.read_file(self.file)
        return schemas.Target(tuple(map(schemas.Column, copies.read(self.file)[0])), name=self.file.name)

    def _header(self) -> list[str]:
        return [column.name for column in self._described().columns]

    def _has_target(self) -> bool:
        return Target.objects.filter(project=self.project).exists()

    def _columns(self, header: list[str]) -> list[Column]:
        """Those that this header was matched with before, whatever they are called now. Else by name."""
        target = self.target()
        for file in filter(None, [self.file, self.file.replaces]):
            ids = file.details.get("columns", [])
            if file.details.get("header", header) == header and len(ids) == len(header):
                columns = target.all_columns.in_bulk(ids)
                return [columns[column_id] for column_id in ids]
        return targets.columns_named(target, header)


def _key(column: Column) -> str:
    """A removed column may have the name of a later one."""
    return f"#{column.pk}" if column.removed else column.name
