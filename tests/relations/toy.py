"""The least of a relation, whose rows a test can change."""

from decimal import Decimal
from typing import NamedTuple

from labelwright.projects import history
from labelwright.projects.kinds import Kind, register
from labelwright.relations.relation import Column, Origin, Part, Relation, Row
from labelwright.values.flags import Cell
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import as_text

_RULES = register(Kind("toy.rules", "Rules", "Changed the rules"))


class Car(NamedTuple):
    #: A text is read under its column's rules.
    cells: list
    origin: Origin = Origin("ads", 1)


def column(name, kind="text", **rules):
    return Column("".join(filter(str.isalnum, name)), name, Rules(name, kind, **rules), as_uploaded=True)


class Cars(Relation):
    key, name, url = "cars", "Used cars", "/"
    has_flags = False
    rows_a_part = 300

    def __init__(self):
        self.header = [column("make"), column("year", "integer"), column("price", "number")]
        self.body = [
            Car(["Ford", 2009, "1.250,50"], Origin("ads", 1, approver="owner")),
            Car(["Opel", 2004, Decimal(900)], Origin("ads", 2, reviewed=False, confidence=0.9)),
            Car(["<b>Fiat</b>", None, "on request"], Origin("ads", 3, approver="owner")),
            Car(["Seat", 1998, None], Origin("ads", 4, reviewed=False, confidence=0.4)),
        ]

    def columns(self):
        return self.header

    def counts(self):
        approved = sum(car.origin.reviewed for car in self.body)
        return approved, len(self.body) - approved

    def parts(self):
        own = (
            (start, self.body[start:][: self.rows_a_part])
            for start in range(0, len(self.body), self.rows_a_part)
        )
        return [Part(str(start), len(cars), repr(cars)) for start, cars in own]

    def rows(self, part, columns, ids):
        places = {each.id: place for place, each in enumerate(self.header)}
        for number, car in enumerate(self.body[int(part.key) :][: part.size], int(part.key) + 1):
            if ids is None or number in ids:
                origin = car.origin._replace(identity=car.origin.identity or repr(car.cells))
                yield Row(number, origin, [_cell(each, car.cells[places[each.id]]) for each in columns])

    def set_rules(self, user, rules, subject):
        self.header = [Column(each.id, each.name, rules.get(each.id, each.rules)) for each in self.header]
        history.record(self.project, user, _RULES, subject=subject)

    def other_downloads(self, query):
        return [("Tagged ads", f"/tagged/?{query}")]


def _cell(of, given):
    if isinstance(given, Cell):
        return given
    if isinstance(given, str) and (of.type != "text" or of.rules.constraints()):
        return Reader(of.rules).read(given)
    return Cell(given, as_text(given))
