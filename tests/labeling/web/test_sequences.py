"""Any sequence of import, remove, restore, read again and undo, for tables and for documents."""

import pytest

from labeling.engine.counts.documents import read_passages
from labeling.models import Decision, Setup
from labeling.relation import relations_of
from labeling.selectors.documents import corpus_of
from labeling.selectors.tables import columns_of, tables_of
from labeling.services import decisions
from labeling.services.file_kinds import DOCUMENTS, TABLES
from tests.imports import machine
from tests.labeling.web.conftest import row_ids
from tests.support.relations import rows_of


class TableDriver(machine.Driver):
    """Decisions are on columns, so each table is square, and its nth column stands for its nth row."""

    kind = TABLES
    files_share_rows = False

    def write(self, words, chance):
        others = "".join(f",{chance.randrange(10**6)}" for _word in words[1:])
        return "export.csv", "".join(f"{word}{others}\n" for word in words).encode(), {"first_row": "data"}

    def other_reading(self, file, chance):
        option, value = chance.choice([("encoding", "utf-8"), ("separator", "comma")])
        return file.options | {option: "" if file.options.get(option) else value}

    def is_back(self, file):
        return file.table_file.table.present_file not in {None, file}

    def rows(self):
        found = []
        for table, relation in zip(tables_of(self.project), relations_of(self.project), strict=True):
            for number, column, row, shown in zip(
                row_ids(table), columns_of(table), rows_of(relation), relation.columns(), strict=True
            ):
                name = None if shown.name.startswith("column_") else shown.name
                found.append(((table.pk, number, column.pk), next(iter(row.values())), name))
        return found

    def decide(self, row_id, chance):
        table_id, _number, column_id = row_id
        name = f"name {chance.randrange(10**6)}"
        column = columns_of(tables_of(self.project).get(pk=table_id)).get(pk=column_id)
        decisions.name_column(column, self.user, name)
        return name


class DocumentDriver(machine.Driver):
    kind = DOCUMENTS
    files_share_rows = False

    def write(self, words, chance):
        return "notes.txt", "".join(f"{word} {chance.random()}.\n" for word in words).encode(), {}

    def rows(self):
        return [
            ((place, passage.text), passage.text.split()[0], None)
            for place, file in enumerate(corpus_of(self.project))
            for passage in read_passages(file.open(), file.name, pytest.fail)
        ]

    def decide(self, row_id, chance):
        return None


@pytest.mark.parametrize("seed", range(3))
def test_the_tables_that_are_present_have_their_rows_and_decisions(project, user, run_jobs, seed):
    Setup.objects.create(project=project, model="none")
    machine.check(TableDriver(project, user, run_jobs), seed)
    assert Decision.objects.exists()


def test_the_corpus_is_the_documents_that_are_present(project, user, run_jobs):
    machine.check(DocumentDriver(project, user, run_jobs), seed=0)
