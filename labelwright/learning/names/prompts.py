"""The texts that the model reads. Time goes by the token, so every part has a budget."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from labelwright.learning.names import text
from labelwright.learning.names.sampling import Sample

NO_VALUES = "N/A"
_CONTEXT_ROWS = 2
_CONTEXT_CELL_TOKENS = 6
_VALUE_TOKENS = 10
_GROUP = 5, 18
_LONE_GROUP = 8, 36
"""The most values and tokens of one question."""

# The model learns the task from these: each has a title, its columns' names, and rows.
_EXAMPLES = [
    (
        "staff",
        "employee id | name | job title | manager | hire date | salary",
        "E-42 | Maria Lopez | Accountant | John Reed | 2019-03-11 | 54000",
        "E-77 | Tom Becker | Sales Director | Anna Wu | 2015-10-01 | 98500",
        "E-103 | Priya Nair | Engineer | Carl Diaz | 2021-06-14 | 76200",
    ),
    (
        "",
        "title | composer | librettist | year | acts | setting",
        "Tosca | Giacomo Puccini | Luigi Illica | 1900 | 3 | Rome",
        "Carmen | Georges Bizet | Henri Meilhac | 1875 | 4 | Seville",
        "Aida | Giuseppe Verdi | Antonio Ghislanzoni | 1871 | 4 | Egypt",
    ),
    ("", "cheese", "Gouda", "Roquefort", "Manchego", "Stilton"),
    (
        "repairs",
        "repair number | received date | finished date | make | fault | labor hours | parts cost | status",
        "5012 | 03/04/2022 | 03/09/2022 | Toyota | Brakes squeal | 1.5 | 84.20 | Collected",
        "5013 | 03/04/2022 | 03/05/2022 | Ford | Flat battery | 0.5 | 129.00 | Waiting",
        "5017 | 03/07/2022 | 03/15/2022 | Nissan | Oil leak | 4.0 | 41.75 | Quoted",
    ),
    (
        "",
        "rank | bridge | river | country | length",
        "1 | Rialto | Grand Canal | Italy | 48 m",
        "2 | Pont Neuf | Seine | France | 232 m",
        "3 | Tower Bridge | Thames | England | 244 m",
    ),
]


def context(title: str, rows: Sequence[Sequence[str]]) -> str:
    """What follows "Table:". A lone column's rows would only repeat its question."""
    lines = [" | ".join(row) for row in rows[:_CONTEXT_ROWS] if len(row) > 1]
    return "\n".join([f" {title}".rstrip(), *lines, "Columns:\n"])


def questions(number: int, values: str) -> tuple[str, str]:
    """One phrase to be completed by the column's name, as in the examples, and one by the values' class."""
    return f"Column {number} ({values}) is the", f"Column {number} ({values} and other"


def _worked(title: str, header: str, *lines: str) -> str:
    rows = [line.split(" | ") for line in lines]
    columns = enumerate(zip(header.split(" | "), zip(*rows, strict=True), strict=True), 1)
    answers = [f"{questions(n, ', '.join(dict.fromkeys(cells)))[0]} {name}\n" for n, (name, cells) in columns]
    return f"Table:{context(title, rows)}{''.join(answers)}\n"


EXAMPLES = "".join(_worked(*example) for example in _EXAMPLES) + "Table:"


class Excerpts:
    """Short pieces of one table."""

    def __init__(self, sample: Sample, encode: Callable[[str], list[int]]) -> None:
        self._sample = sample
        self._encode = encode
        shuffled = list(sample.rows)
        random.Random(0).shuffle(shuffled)
        self.rows = sorted(shuffled, key=lambda row: row.count(""))
        """The fullest first."""

    def context(self, title: str, columns: Sequence[int]) -> str:
        rows = self.rows[:_CONTEXT_ROWS]
        return context(title, [[self.cut(row[c], _CONTEXT_CELL_TOKENS) for c in columns] for row in rows])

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


def _distinct(items: Iterable[str]) -> Iterator[str]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
