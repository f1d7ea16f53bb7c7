"""Reading long cells and a million rows, beside 0.1.0 and peers: python benchmarks/files.py [ROWS]"""

import csv
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import measure

from labelwright.files.tables import read_table

_OURS = """
import sys, itertools
sys.path.insert(0, sys.argv[3])
from labelwright.files.tables import read_table
assert sys.modules["labelwright"].__file__.startswith(sys.argv[3])
rows = read_table(open(sys.argv[1], "rb")).rows()
assert sum(1 for _ in itertools.islice(rows, int(sys.argv[2]))) == int(sys.argv[2])
"""
_PEERS = {
    "csv": "import csv, sys; sum(1 for _ in csv.reader(open(sys.argv[1], newline='', encoding='utf-8')))",
    "jsonl": "import json, sys; sum(1 for _ in map(json.loads, open(sys.argv[1], encoding='utf-8')))",
    "xlsx": "import openpyxl, sys; sum(1 for _ in openpyxl.load_workbook(sys.argv[1], True).active.values)",
}


def rows(count: int) -> Iterator[list]:
    draw = random.Random(1)
    for number in range(count):
        make, town = draw.choice(["Citroën", "Ford", "Fiat"]), draw.choice(["Leeds, UK", "Porto", "Köln"])
        yield [number, make, f"Model {draw.randrange(9999)}", draw.randrange(1990, 2025), number / 4, town]


def write(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        import xlsxwriter

        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows(count)):
                sheet.write_row(number, 0, row)
        return
    with path.open("w", newline="", encoding="utf-8") as out:
        if path.suffix == ".csv":
            csv.writer(out).writerows(rows(count))
        else:
            out.writelines(json.dumps(dict(zip("abcdef", row, strict=True))) + "\n" for row in rows(count))


def cell_seconds(shape: str, numbers: int) -> float:
    cell = shape[1:].replace("…", shape[0].join(map(str, range(10_000, 10_000 + numbers))))
    content = f"a,{cell}\nb,{cell}\n".encode()
    times = []
    for _ in range(15):
        started = time.process_time()
        assert [len(row.cells) for row in read_table(io.BytesIO(content)).rows()] == [2, 2]
        times.append(time.process_time() - started)
    return min(times)


def long_cells() -> bool:
    """Whether ten times the length costs at most ten times the time."""
    ratios = []
    # The first character joins the numbers.
    for shape in [';"…"', ',"…"', " …", "0…", ",'…'", ' "…\\" wide"']:
        short, long = cell_seconds(shape, 700), cell_seconds(shape, 7000)
        ratios.append(long / short)
        print(f"700 and 7,000 numbers joined by {shape[0]!r} in {shape[1:]}: ", end="")
        print(f"{short * 1000:.1f} and {long * 1000:.1f} ms, {ratios[-1]:.1f} times")
    return max(ratios) <= 10


def reading(path: Path, count: int, source: Path | str = measure.ROOT) -> measure.Cost:
    return measure.run([sys.executable, "-c", _OURS, path, count, source])


def keeps_up(path: Path, count: int) -> bool:
    """The least of three turns each, since other work on the machine only ever adds time."""
    with measure.release() as release:
        turns = [
            [reading(path, count, source).cpu_seconds for source in (measure.ROOT, release)] for _ in range(3)
        ]
    ours, released = map(min, zip(*turns, strict=True))
    print(f"  CPU time:      {ours:.2f} s, and {released:.2f} s for 0.1.0")
    return ours <= released


def main(most: int) -> None:
    passed = long_cells()
    with tempfile.TemporaryDirectory() as folder:
        for kind, count in {"csv": most, "jsonl": most, "xlsx": most // 10}.items():
            path = Path(folder, f"table.{kind}")
            write(path, count)
            print(f"{kind}: {count:,} rows of 6 cells, {path.stat().st_size / 1e6:.0f} MB")
            print("  first 20 rows:", reading(path, 20))
            print("  all rows:     ", reading(path, count))
            print("  peer:         ", measure.run([sys.executable, "-c", _PEERS[kind], path]))
            if kind == "csv":
                passed &= keeps_up(path, count)
    if not passed:
        sys.exit("Slower than allowed.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
