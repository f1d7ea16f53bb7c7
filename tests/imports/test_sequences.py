import json

import pytest

from tests.imports import machine, toy


class ToyDriver(machine.Driver):
    kind = toy.KIND

    def write(self, words, chance):
        header = chance.choice(["name,price", "price,name"])
        return "export.csv", toy.csv(*words, header=header), {"first_row": "header"}

    def rows(self):
        return [(row.pk, json.loads(row.cells)["name"], row.note or None) for row in toy.rows(self.project)]

    def decide(self, row_id, chance):
        note = str(chance.random())
        toy.ToyRow.objects.filter(pk=row_id).update(note=note)
        return note


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_leaves_the_rows_of_the_present_files(project, user, run_jobs, in_parts, seed):
    machine.check(ToyDriver(project, user, run_jobs), seed, steps=40)
