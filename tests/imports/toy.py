"""The least of an app: rows of tables with a header, on each of which a person may leave a note."""

import io
import json

from django.apps.registry import Apps
from django.db import models

from labelwright.imports import services, tables
from labelwright.imports.importer import Importer, Row, content
from labelwright.imports.kinds import FileKind
from labelwright.imports.models import Chunk, Source

KIND = FileKind(
    "toy", "labeling", "projects:history", "tests.imports.toy.ToyImporter", "Pasted toys", takes_tables=True
)
CREATE_TABLE = """CREATE TABLE toy_row (
    id text PRIMARY KEY, source_id integer NOT NULL, number integer NOT NULL, cells text, note text)"""


class ToyRow(models.Model):
    id = models.TextField(primary_key=True)
    source_id = models.IntegerField()
    number = models.IntegerField()
    cells = models.TextField()
    note = models.TextField()

    class Meta:
        apps, app_label, db_table = Apps(), "toy", "toy_row"


class ToyImporter(Importer):
    rows_a_chunk = 3

    def preview(self):
        return tables.preview(self.file)

    def read(self):
        table = tables.read(self.file)
        for line, cells in table.rows():
            fields = dict(zip(table.header or map(str, range(table.width)), cells, strict=False))
            yield Row(line, content(fields.items()), fields)
        self.report(table.problems)

    def choose_source(self, name):
        return self.project.sources.first() or Source.objects.create(project=self.project)

    def store(self, source, rows):
        ToyRow.objects.bulk_create(
            ToyRow(f"{source.pk}/{row.number}", source.pk, row.number, json.dumps(row.data))
            for row in rows
            if row.new
        )

    def discard(self, source):
        self.delete(ToyRow.objects.filter(source_id=source.pk, number__gt=source.last_number))


def csv(*names, header="name,price"):
    """Each name with a price that follows from it."""
    rows = [{"name": name, "price": str(len(name))} for name in names]
    return "\n".join([header, *(",".join(row[key] for key in header.split(",")) for row in rows)]).encode()


def add(project, user, content, name="a.csv", **options):
    return services.add(project, user, KIND, name, io.BytesIO(content), options)


def rows(project):
    source = project.sources.first()
    found = ToyRow.objects.filter(source.present(), source_id=source.pk) if source else ToyRow.objects.none()
    assert found.count() == (source.size if source else 0)
    return found.order_by("number")


def names(project):
    return [json.loads(row.cells)["name"] for row in rows(project)]


def notes(project):
    return {json.loads(row.cells)["name"]: row.note for row in rows(project) if row.note}


def write_note(project, name, note):
    assert rows(project).filter(cells__contains=json.dumps(name)).update(note=note) == 1


def left_over(project):
    """What no present or binned file accounts for: rows, digests and chunks."""
    numbered = sum(source.last_number for source in project.sources.all())
    digests = sum(len(each.content) // 8 for source in project.sources.all() for each in source.digests.all())
    return ToyRow.objects.count() - numbered, digests - numbered, Chunk.objects.count()
