"""Made-up furniture shops, each with its own order, captions and clutter."""

import random

import pytest

from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column

_KINDS = ["armchair", "bookcase", "dining table", "sofa bed", "stool", "wardrobe", "desk", "bench", "cot"]
_STYLES = ["Folding", "Small", "Two-door", "Rustic", "Low", "Corner", "Extending", "Painted", "Tall"]
_WOODS = ["oak", "pine", "walnut", "birch", "beech", "ash"]


class Shops:
    columns = (
        Column("product", required=True),
        Column("material"),
        Column("size"),
        Column("price", "number"),
    )

    def __init__(self):
        self.chance = random.Random(0)
        self.rows = [self.row() for _ in range(40)]

    def row(self):
        pick, number = self.chance.choice, self.chance.randint
        size = f"{number(30, 200)} x {number(30, 99)} cm"
        return [f"{pick(_STYLES)} {pick(_KINDS)}", pick(_WOODS), size, f"${number(20, 400)}.{number(10, 99)}"]

    def site(self, source, fields, count=20, keys=None):
        """A field is a format of the columns' names and `n`. With a final ?, every third lacks it."""
        records, names = [], [column.name for column in self.columns]
        for n in range(count):
            values = dict(zip(names, self.row(), strict=True))
            elements = [
                Element(
                    field.rstrip("?").format(n=n + 1, **values),
                    next((name for name in names if f"{{{name}}}" in field), None),
                    key=keys[at] if keys else "",
                )
                for at, field in enumerate(fields)
                if not (field.endswith("?") and n % 3 == 2)
            ]
            records.append(Record(source, tuple(elements), n + 1, labelled=True))
        return records

    def labelled(self):
        first = ["{product}", "{material}", "{size}?", "{price}", "Add to basket"]
        second = ["{n}.", "{product}", "Price: {price}", "Ships in {n} days", "{size}", "{material}"]
        return self.site("first", first, 8) + self.site("second", second, 8)

    def unseen(self, count=20):
        fields = [
            "Now only {price}",
            "{size}?",
            "{product}",
            "Free returns",
            "Wood: {material}",
            "{n} reviews",
        ]
        return self.site("unseen", fields, count)

    @staticmethod
    def truth(records):
        return [[element.label for element in record.elements] for record in records]

    @staticmethod
    def bare(records):
        return [r._replace(elements=tuple(e._replace(label=None) for e in r.elements)) for r in records]


@pytest.fixture
def shops():
    return Shops()
