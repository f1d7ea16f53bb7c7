"""Types and reads a column of a million cells, beside release 0.1.0, which it takes from git.

python benchmarks/typing_values.py [CELLS]
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta

import measure

_CELLS_A_BLOCK = 1000
# For each column, the type to read it as and a maker of its cells.
_COLUMNS: dict[str, tuple[str, Callable[[random.Random], str]]] = {
    "ids": ("integer", lambda chance: str(chance.randrange(10**9))),
    "amounts": ("number", lambda chance: f"{chance.uniform(0, 10**5):,.2f}"),
    "prices": ("number", lambda chance: f"${chance.uniform(0, 2000):,.2f}"),
    "ISO dates": ("date", lambda chance: str(_day(chance))),
    "day first": ("date", lambda chance: f"{_day(chance):%d/%m/%Y}"),
    "words": ("text", lambda chance: f"Item {chance.randrange(10**6)}"),
}


def _day(chance: random.Random) -> date:
    return date(2015, 1, 1) + timedelta(chance.randrange(3650))


def _today(kind: str, blocks: list[list[str]]) -> object:
    from labelwright.values.formats import Evidence
    from labelwright.values.inference import TypeInference
    from labelwright.values.reader import Reader
    from labelwright.values.rules import Rules

    inference = TypeInference(exact=True)
    for block in blocks:
        inference.add(dict.fromkeys(block))
    source = inference.format() if inference.type() == kind else Evidence().add(blocks[0]).format()
    read = Reader(Rules("", kind), source).read
    if kind == "text":  # A named table's text is exported as it came.
        return [cell or None for block in blocks for cell in block][-1]
    return [read(cell).value for block in blocks for cell in block][-1]


def _released(kind: str, blocks: list[list[str]]) -> object:
    from functools import lru_cache

    from labelwright.files.values import TypeInference, ValueParser

    inference = TypeInference()
    for block in blocks:
        for cell in dict.fromkeys(block):
            inference.add(cell)
    parser = inference.parser() if inference.parser().type == kind else ValueParser.learn(kind, blocks[0])
    read = parser.parse if kind == "text" else lru_cache(256)(parser.parse)
    return [read(cell) for block in blocks for cell in block][-1]


def _measure(side: str, column: str, cells: int) -> None:
    (kind, make), chance = _COLUMNS[column], random.Random(0)
    blocks = [[make(chance) for _ in range(_CELLS_A_BLOCK)] for _ in range(cells // _CELLS_A_BLOCK)]
    started = time.process_time()
    last = {"today": _today, "released": _released}[side](kind, blocks)
    print(time.process_time() - started, last, sep="\t")


def main() -> None:
    cells, slower = sys.argv[1] if len(sys.argv) > 1 else "1000000", []
    with measure.release() as old:
        print("| Column | CPU seconds | In 0.1.0 |\n|---|---|---|")
        for column in _COLUMNS:
            (now, value), (then, old_value) = (
                subprocess.check_output(
                    [sys.executable, __file__, side, column, cells], env={"PYTHONPATH": str(path)}, text=True
                ).split("\t")
                for side, path in (("today", measure.ROOT), ("released", old))
            )
            assert value == old_value
            print(f"| {column} | {float(now):.2f} | {float(then):.2f} |", flush=True)
            slower += [column] * (float(now) > float(then))
    sys.exit(f"Slower than 0.1.0: {', '.join(slower)}" if slower else 0)


if __name__ == "__main__":
    _measure(sys.argv[1], sys.argv[2], int(sys.argv[3])) if len(sys.argv) == 4 else main()
