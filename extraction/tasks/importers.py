"""Files of records that name their sources, and among them those of labelled records."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from extraction.engine.identities import identity
from extraction.engine.site_names import UNNAMED
from extraction.forms import RecordsForm
from extraction.models import Kind, RecordSet
from extraction.services import files
from extraction.tasks import copies
from extraction.tasks.storing import SetImporter, elements_of, table_row
from extraction.tasks.surveys import Survey
from labelwright.files import limits
from labelwright.files.errors import Problem
from labelwright.files.records import Record, check_labels, read_records
from labelwright.files.records.pages import PageList, read_page
from labelwright.files.records.reading import LONGEST_SOURCE, is_page, page_text, site_name
from labelwright.imports import tables
from labelwright.imports.importer import Preview, Row
from labelwright.imports.models import Holding, Source
from labelwright.projects.uploads import open_upload

_ITEMS_READ = 200
_RECORDS_SHOWN = 8
# Making a source is slow, so a file with one for each page is refused before many are made.
_SOURCES_BEFORE_LOOKING_AHEAD = 50
_VALUES = ("source", "decimal", "date_order")
#: A source's name in a file starts with who gave it: nobody, the person who added it, or its records.
BY_FILE, CHOSEN, OWN = "file:", "chosen:", "own:"


class NamedSources(SetImporter):
    """A source is joined only by a name that a person or the records gave, never by that of a file."""

    form = RecordsForm
    styles = ["extraction/extraction.css"]

    def with_problems(self) -> Iterator[Record | Problem]:
        chosen = self.file.options.get("source")
        default = CHOSEN + chosen if chosen else BY_FILE
        for item in self.records():
            if isinstance(item, Record):
                name = default + item.source[1:] if item.source.startswith(UNNAMED) else OWN + item.source
                yield Record(default if name == OWN + (chosen or "") else name, *item[1:])
            else:
                yield item

    def records(self) -> Iterator[Record | Problem]:
        if self.file.is_copy:
            names, rows = copies.read(self.file)
            return (table_row(UNNAMED, line, names, cells) for line, cells in rows)
        if self._page:
            return (Record(UNNAMED, found, line) for line, found in enumerate(self._page.records, 1))
        stream, options = open_upload(self.file.upload), tables.options(self.file)
        return read_records(stream, self.file.name, options, source=UNNAMED)

    @cached_property
    def _page(self) -> PageList | None:
        stream, options = open_upload(self.file.upload), tables.options(self.file)
        if self.file.is_copy or options.separator or not is_page(stream, self.file.name, options.encoding):
            return None
        page = read_page(page_text(stream, options.encoding), self.file.options.get("selector", ""))
        self.file.details["selector"] = page.selector
        return page

    def name(self, source_name: str) -> str:
        name = source_name.partition(":")[2]
        if source_name.startswith(BY_FILE):
            name = (self.file.name if self.file.is_copy else site_name(self.file.name)) + name
        return name[:LONGEST_SOURCE]

    def known_source(self, source_name: str) -> Source | None:
        earlier, name = self.file.replaces, self.name(source_name)
        if source_name.startswith(BY_FILE):
            # Another list of a page has other fields.
            is_other_list = earlier and earlier.options.get("selector") != self.file.options.get("selector")
            return None if is_other_list else self.earlier_source(source_name)
        held = Holding.objects.filter(file__project=self.project, file__kind=self.file.kind)
        holding = held.filter(name__in=[CHOSEN + name, OWN + name]).order_by("pk").last()
        return self.earlier_source(source_name) or (holding.source if holding else None)

    def source(self, name: str = "") -> Source:
        if name not in self._sources:
            limits.SOURCES.check(len(self._sources) + 1)
            if len(self._sources) == _SOURCES_BEFORE_LOOKING_AHEAD:
                ahead = islice(self.with_problems(), 10 * limits.SOURCES.value)
                limits.SOURCES.check(len({item.source for item in ahead if isinstance(item, Record)}))
        return super().source(name)

    def choose_source(self, name: str) -> Source:
        return self.known_source(name) or Source.objects.create(project=self.project)

    def preview(self) -> Preview:
        self.target()
        first = list(islice(self.with_problems(), _ITEMS_READ))
        records = [item for item in first if isinstance(item, Record)]
        problems = [item for item in first if isinstance(item, Problem)]
        options = tables.options(self.file)
        found = Preview(RecordsForm(options=options), "extraction/preview.html")
        found.context = {"records": records[:_RECORDS_SHOWN]}
        found.problems = [problem for problem in problems if not problem.doubt]
        found.doubts = {problem.doubt.option: problem.doubt for problem in problems if problem.doubt}
        if records and records[0].in_table and not self.file.is_copy:
            table = tables.read(self.file)
            found.form = RecordsForm(table=table, options=options).drop("selector")
            found.sheets, found.sheet = table.sheets, options.sheet
            if len(table.shown_sheets) > 1:
                _offer_sheets(found, {"": _("All sheets")}, table.sheets)
            return found
        menus = [] if self.file.is_copy else ["encoding", "selector"] if self._page else ["encoding"]
        found.form = RecordsForm(options=options).keep(*_VALUES, *menus, *self.file.options)
        if options.sheet:  # One of the lists in a JSON file.
            _offer_sheets(found, {"": _("Automatic")}, [options.sheet])
        return found


def _offer_sheets(found: Preview, first: dict[str, str], sheets: Sequence[str]) -> None:
    menu: Any = found.form.fields["sheet"].widget
    menu.choices = [*first.items(), *((sheet, sheet) for sheet in sheets)]


class LabelledImporter(NamedSources):
    @cached_property
    def _column_ids(self) -> dict[str, int]:
        return {column.name: column.pk for column in self.target().columns()}

    def records(self) -> Iterator[Record | Problem]:
        for item in super().records():
            if isinstance(item, Problem):
                yield item
            elif item.labelled:
                yield check_labels(item, self._column_ids)
            else:
                yield Problem(item.line, _("No element of the record has a “label”."), rejected=True)

    def row(self, record: Record) -> Row:
        elements, labels = elements_of(record), [self._column_ids.get(e.label or "") for e in record.elements]
        self._used.update(filter(None, labels))
        return Row(record.line, identity(elements, labels), (elements, labels), record.source)

    def read(self) -> Iterator[Row | Problem]:
        self._used: set[int] = set()
        yield from super().read()
        self.file.details["columns"] = sorted(self._used)

    def preview(self) -> Preview:
        found = super().preview()
        for name in _VALUES:
            del found.form.fields[name]
        return found

    def describe(self, record_set: RecordSet, survey: Survey) -> None:
        """Training tells sources apart by their names."""
        names = dict(
            record_set.target.all_sets.filter(file__kind=Kind.LABELLED).values_list("source", "name")
        )
        record_set.name = names.get(record_set.source_id) or files.free_name(survey.name, names.values())
