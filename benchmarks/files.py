"""Reading a million rows, beside Python's csv module and openpyxl: python benchmarks/files.py [ROWS]"""

import csv
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure

_OURS = """
import sys, itertools
from labelwright.files.tables import read_table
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


def main(most: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for kind, count in {"csv": most, "jsonl": most, "xlsx": most // 10}.items():
            path = Path(folder, f"table.{kind}")
            write(path, count)
            print(f"{kind}: {count:,} rows of 6 cells, {path.stat().st_size / 1e6:.0f} MB")
            print("  first 20 rows:", measure.run([sys.executable, "-c", _OURS, path, 20]))
            print("  all rows:     ", measure.run([sys.executable, "-c", _OURS, path, count]))
            print("  peer:         ", measure.run([sys.executable, "-c", _PEERS[kind], path]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
