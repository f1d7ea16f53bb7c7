"""The texts that the model reads. Time goes by the token, so every part has a budget."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from labeling.engine import text
from labeling.engine.sampling import Sample

SUBJECT_QUESTION = "Each row is one"
HEARST_ENDING = " and other"
_CONTEXT_ROWS = 2
_CONTEXT_CELL_TOKENS = 8
_VALUE_TOKENS = 10
_GROUP_TOKENS = 24
_GROUP_VALUES = 6

# The model learns the task from these. Columns are asked out of order, as they are of a real table.
EXAMPLES = """Table:
E-42 | Maria Lopez | Accountant | John Reed | 2019-03-11 | 54000
E-77 | Tom Becker | Sales Director | Anna Wu | 2015-10-01 | 98500
Each row is one employee.
The column with Accountant, Sales Director, Engineer is the employee's job title.
The column with 54000, 98500, 76200 is the employee's salary.
The column with Maria Lopez, Tom Becker, Priya Nair is the employee's name.
The column with 2019-03-11, 2015-10-01 is the employee's hire date.
The column with John Reed, Anna Wu, Carl Diaz is the employee's manager.
The column with E-42, E-77, E-103 is the employee's ID.

Table:
Gouda, Roquefort, Manchego, Stilton and other cheeses.
Each row is one cheese.

Table:
Tosca | Giacomo Puccini | Luigi Illica | 1900 | 3 | Rome
Carmen | Georges Bizet | Henri Meilhac | 1875 | 4 | Seville
Each row is one opera.
The column with Tosca, Carmen, Aida is the opera's title.
The column with Luigi Illica, Henri Meilhac, Antonio Ghislanzoni is the opera's librettist.
The column with 3, 4, 1, 5 is the opera's acts.
The column with Rome, Seville, Egypt is the opera's setting.
The column with Giacomo Puccini, Georges Bizet, Giuseppe Verdi is the opera's composer.
The column with 1900, 1875, 1871 is the opera's year.

Table:
Toyota | Corolla LE | Petrol | 84210 | 11900 | 4.6
Ford | Transit | Diesel | 152300 | 8450 | 3.9
Each row is one car.
The column with 84210, 152300, 30125 is the car's mileage.
The column with Petrol, Diesel, Electric is the car's fuel.
The column with Toyota, Ford, Nissan is the car's make.
The column with 11900, 8450, 14200 is the car's price.
The column with Corolla LE, Transit, Leaf is the car's model.
The column with 4.6, 3.9, 4.8 is the car's rating.

Table:
Marco Polo, Roald Amundsen, James Cook, Ibn Battuta.
Each row is one explorer.

Table:
1 | Rialto | Grand Canal | Italy | 48 m
2 | Pont Neuf | Seine | France | 232 m
Each row is one bridge.
The column with Grand Canal, Seine, Thames is the bridge's river.
The column with Rialto, Pont Neuf, Tower Bridge is the bridge's name.
The column with 48 m, 232 m, 244 m is the bridge's length.
The column with 1, 2, 3 is the bridge's rank.
The column with Italy, France, England is the bridge's country.

Table:"""


class Excerpts:
    """Short pieces of one table."""

    def __init__(self, sample: Sample, encode: Callable[[str], list[int]]) -> None:
        self._sample = sample
        self._encode = encode
        shuffled = random.Random(0).sample(list(sample.rows), len(sample.rows))
        self.rows = sorted(shuffled, key=lambda row: row.count(""))
        """The fullest first."""

    def context(self, columns: Sequence[int]) -> str:
        rows = self.rows[:_CONTEXT_ROWS]
        lines = (" | ".join(self.cut(row[c], _CONTEXT_CELL_TOKENS) for c in columns).strip() for row in rows)
        return "".join(f"\n{line}" for line in lines) + f"\n{SUBJECT_QUESTION}"

    def groups(self, column: int, scale: int = 1) -> Iterator[str]:
        """Lists of a column's values, beginning with those of the context's rows."""
        shown = [row[column] for row in self.rows[:_CONTEXT_ROWS] if row[column]]
        values = (self.cut(value, _VALUE_TOKENS) for value in (*shown, *self._sample.values[column]))
        group: list[str] = []
        spent = 0
        for value in _distinct(values):
            spent += (cost := self.length(value) + 1)
            if len(group) == scale * _GROUP_VALUES or (spent > scale * _GROUP_TOKENS and len(group) > 1):
                yield ", ".join(group)
                group, spent = [], cost
            group.append(value)
        yield ", ".join(group)

    def cut(self, cell: str, tokens: int) -> str:
        piece = text.clip(cell.replace("_", " ").strip() or cell, 8 * tokens)
        while len(piece) > 1 and self.length(piece) > tokens:
            piece = text.clip(piece, len(piece) - 1)
        return piece

    def length(self, piece: str) -> int:
        return len(self._encode(f" {piece}"))


def column_question(context: str, subject: str, values: str) -> tuple[str, str]:
    """What follows the examples: one text to be completed by the column's name, one by its class."""
    start = f"{context} {subject}.\nThe column with {values}"
    return f"{start} is the {subject}'s", start + HEARST_ENDING


def list_question(values: str) -> tuple[str, str]:
    """The same for a column that stands alone."""
    return f"\n{values}.\n{SUBJECT_QUESTION}", f"\n{values}{HEARST_ENDING}"


def caption(question: str) -> str:
    """A question without the rows before it."""
    return " ".join(question[max(question.rfind("\nThe column with"), 0) :].split()) + " …"


def _distinct(items: Iterable[str]) -> Iterator[str]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
