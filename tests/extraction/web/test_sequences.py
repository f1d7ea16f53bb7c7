"""Any sequence of import, remove, restore, read again and undo, for the records of one site."""

import pytest

from extraction.models import Record
from extraction.selectors import sites
from extraction.services import approvals, decisions
from extraction.services.files import RECORDS
from tests.imports import machine
from tests.support.relations import first_of, rows_of


class RecordDriver(machine.Driver):
    """A decision sends a record's second element to a column of its own."""

    kind = RECORDS

    def __init__(self, analyst, user):
        super().__init__(analyst.project, user, analyst.run_jobs)
        self.target = analyst.target

    def write(self, words, chance):
        lines = [("name", "stock"), *((word, str(len(word))) for word in words)]
        step = chance.choice([1, -1])
        content = "".join(",".join(line[::step]) + "\n" for line in lines)
        return "export.csv", content.encode(), {"first_row": "header", "source": "shop"}

    def rows(self):
        title, *_others = self.target.columns()
        for status in sites.of_sites(self.target):
            if status.pending:
                record = status.pending[0].records.first()
                slot = record.slots[self._place(record, "name")]
                mapping = dict.fromkeys(status.shares) | {slot: title.pk}
                approvals.approve(self.target, self.user, status.site, mapping, status.pending[-1].pk)
        there = [each for each in Record.objects.order_by("record_set", "number") if each.is_there]
        table = rows_of(first_of(self.project))
        return [
            (record.pk, row["title"], "author" if row["author"] else "price" if row["price"] else None)
            for record, row in zip(there, table, strict=True)
        ]

    def decide(self, row_id, chance):
        record, column = Record.objects.get(pk=row_id), chance.choice(self.target.columns()[1:])
        decisions.correct(self.target, self.user, record, {self._place(record, "stock"): column.pk}, False)
        return column.name

    def _place(self, record, key):
        return [element[2] for element in record.elements].index(key)


@pytest.mark.parametrize("seed", range(3))
def test_the_table_has_the_records_of_the_files_that_are_present(analyst, user, seed):
    machine.check(RecordDriver(analyst, user), seed)
