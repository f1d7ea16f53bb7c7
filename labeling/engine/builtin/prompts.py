"""The texts that the model reads. Time goes by the token, so every part has a budget."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from labeling.engine import text
from labeling.engine.sampling import Sample

NO_VALUES = "N/A"
_CONTEXT_ROWS = 2
_CONTEXT_CELL_TOKENS = 8
_VALUE_TOKENS = 10
_GROUP = 6, 24
_LONE_GROUP = 10, 48
"""The most values and tokens of one question."""

# The model learns the task from these. None is from a domain that is used to measure it.
EXAMPLES = """Table:
E-42 | Maria Lopez | Accountant | John Reed | 2019-03-11 | 54000
E-77 | Tom Becker | Sales Director | Anna Wu | 2015-10-01 | 98500
Columns:
E-42, E-77, E-103 -> employee id
Maria Lopez, Tom Becker, Priya Nair -> name
Accountant, Sales Director, Engineer -> job title
John Reed, Anna Wu, Carl Diaz -> manager
2019-03-11, 2015-10-01, 2021-06-14 -> hire date
54000, 98500, 76200 -> salary

Table:
Tosca | Giacomo Puccini | Luigi Illica | 1900 | 3 | Rome
Carmen | Georges Bizet | Henri Meilhac | 1875 | 4 | Seville
Columns:
Tosca, Carmen, Aida -> title
Giacomo Puccini, Georges Bizet, Giuseppe Verdi -> composer
Luigi Illica, Henri Meilhac, Antonio Ghislanzoni -> librettist
1900, 1875, 1871 -> year
3, 4 -> acts
Rome, Seville, Egypt -> setting

Table:
Columns:
Gouda, Roquefort, Manchego, Stilton -> cheese

Table:
Toyota | Corolla LE | Petrol | 84210 | 11900 | 4.6
Ford | Transit | Diesel | 152300 | 8450 | 3.9
Columns:
Toyota, Ford, Nissan -> make
Corolla LE, Transit, Leaf -> model
Petrol, Diesel, Electric -> fuel
84210, 152300, 30125 -> mileage
11900, 8450, 14200 -> price
4.6, 3.9, 4.8 -> rating

Table:
1 | Rialto | Grand Canal | Italy | 48 m
2 | Pont Neuf | Seine | France | 232 m
Columns:
1, 2, 3 -> rank
Rialto, Pont Neuf, Tower Bridge -> bridge
Grand Canal, Seine, Thames -> river
Italy, France, England -> country
48 m, 232 m, 244 m -> length

Table:"""


class Excerpts:
    """Short pieces of one table."""

    def __init__(self, sample: Sample, encode: Callable[[str], list[int]]) -> None:
        self._sample = sample
        self._encode = encode
        shuffled = list(sample.rows)
        random.Random(0).shuffle(shuffled)
        self.rows = sorted(shuffled, key=lambda row: row.count(""))
        """The fullest first."""

    def context(self, columns: Sequence[int]) -> str:
        rows = self.rows[:_CONTEXT_ROWS] if len(columns) > 1 else []
        lines = (" | ".join(self.cut(row[c], _CONTEXT_CELL_TOKENS) for c in columns) for row in rows)
        return "".join(f"\n{line}" for line in lines) + "\nColumns:\n"

    def groups(self, column: int, *, alone: bool) -> Iterator[str]:
        """Lists of a column's values, beginning with those of the context's rows."""
        shown = [row[column] for row in self.rows[:_CONTEXT_ROWS] if row[column]]
        values = (self.cut(value, _VALUE_TOKENS) for value in (*shown, *self._sample.values[column]))
        most_values, most_tokens = _LONE_GROUP if alone else _GROUP
        group: list[str] = []
        spent = 0
        for value in _distinct(values):
            spent += (cost := self.length(value) + 1)
            if len(group) == most_values or (spent > most_tokens and len(group) > 1):
                yield ", ".join(group)
                group, spent = [], cost
            group.append(value)
        yield ", ".join(group)

    def cut(self, cell: str, tokens: int) -> str:
        piece = (cell.replace("_", " ").strip() or cell)[: 8 * tokens]
        while len(piece) > 1 and self.length(piece) > tokens:
            piece = text.clip(piece, len(piece) - 1)
        return piece

    def length(self, piece: str) -> int:
        return len(self._encode(f" {piece}"))


def questions(values: str) -> tuple[str, str]:
    """One phrase to be completed by the column's name, as in the examples, and one by the values' class."""
    return f"{values} ->", f"{values} and other"


def _distinct(items: Iterable[str]) -> Iterator[str]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
