"""The one way in: upload, preview, import, remove and restore, and which file holds which row.

A row is a number in a `Source`, for life. Files hold rows, many to many, and a row is there while a file that
is present holds it. An app keeps its rows under those numbers, and says how each kind of file is read:

    NOTES = kinds.register(FileKind("notes", "notebook", "notebook:files", "notebook.tasks.NoteImporter"))

    class NoteImporter(Importer):
        def preview(self):
            return tables.preview(self.file)

        def read(self):
            table = tables.read(self.file)
            for line, cells in table.rows():
                yield Row(line, content(zip(table.header, cells)), cells)
            self.report(table.problems)

        def store(self, source, rows):
            new = [Note(source=source, number=row.number, cells=row.data) for row in rows if row.new]
            Note.objects.bulk_create(new)

        def discard(self, source):
            self.delete(Note.objects.filter(source=source, number__gt=source.last_number))

    Note.objects.filter(source.present("number"), source=source)
"""
