"""The texts that the model reads. Time goes by the token, so every part has a budget."""

import random
from collections.abc import Callable, Iterator, Sequence

from labeling.engine.sampling import Sample
from labelwright.learning.names.excerpts import Cutter

NO_VALUES = "N/A"
_CONTEXT_ROWS = 2
_CONTEXT_CELL_TOKENS = 6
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


class Excerpts(Cutter):
    """Short pieces of one table."""

    def __init__(self, sample: Sample, encode: Callable[[str], list[int]]) -> None:
        super().__init__(encode)
        self._sample = sample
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
        return self.lists((*shown, *self._sample.values[column]), *(_LONE_GROUP if alone else _GROUP))
