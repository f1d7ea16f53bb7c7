"""Seconds a column, peak memory, time against rows, and the shared-prefix scorer against a plain one.

python benchmarks/naming_speed.py [MODEL]
"""

import csv
import itertools
import sys
import tempfile
import time
from pathlib import Path

import measure

from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import sample_rows
from labelwright.learning.language_model import CHOICES
from labelwright.learning.language_model.model import load

ROWS = [
    ["Danube", "Europe", "2850", "Black Sea", "Vienna", "6500"],
    ["Nile", "Africa", "6650", "Mediterranean Sea", "Cairo", "2830"],
    ["Yangtze", "Asia", "6300", "East China Sea", "Wuhan", "30100"],
    ["Amazon", "South America", "6400", "Atlantic Ocean", "Manaus", "209000"],
    ["Volga", "Europe", "3530", "Caspian Sea", "Kazan", "8060"],
    ["Mississippi", "North America", "3770", "Gulf of Mexico", "Memphis", "16800"],
]
CLASSES = "rivers lakes seas cities countries mountains islands canals deserts forests valleys ports"
MOST_SECONDS_A_COLUMN = 3
MOST_MEGABYTES = 2500
LEAST_SPEED_UP = 4


def whole_command(model: str) -> measure.Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rivers.csv")
        with path.open("w", newline="") as out:
            csv.writer(out).writerows(ROWS)
        return measure.run([*measure.LABELWRIGHT, "label", path, "--model", model])


def seconds_for_rows(model: str, count: int) -> tuple[float, float]:
    """To sample the rows, and to name the columns."""
    started = time.perf_counter()
    sample = sample_rows(itertools.islice(itertools.cycle(ROWS), count))
    sampled = time.perf_counter()
    name_columns(sample, Options(model=model))
    return sampled - started, time.perf_counter() - sampled


def speed_up(name: str) -> float:
    model = load(name)
    phrase = ", ".join(row[0] for row in ROWS) + " and other"
    phrases = [(phrase, f" {label}") for label in CLASSES.split()]
    started = time.perf_counter()
    together = model.scorer().score(phrases)
    middle = time.perf_counter()
    alone = [model.scorer().score([one])[0] for one in phrases]
    shared, separate = middle - started, time.perf_counter() - middle
    gap = abs(together - alone).max()
    print(
        f"{len(phrases)} phrases: {shared:.2f} s together, {separate:.2f} s alone; scores differ by {gap:.0e}"
    )
    return separate / shared


def main() -> None:
    model = sys.argv[1] if len(sys.argv) > 1 else CHOICES[0]
    load(model)
    seconds_for_rows(model, 6)  # Downloads and fills the caches.
    naming = {}
    for count in (200, 1_000_000):
        sampling, naming[count] = seconds_for_rows(model, count)
        print(
            f"{count:,} rows: {sampling:.1f} s to sample, then {naming[count] / len(ROWS[0]):.2f} s a column"
        )
    cost = whole_command(model)
    print(f"The whole command, with start-up, on {len(ROWS[0])} columns: {cost}")
    checks = {
        "seconds a column": max(naming.values()) <= MOST_SECONDS_A_COLUMN * len(ROWS[0]),
        "flat in rows": naming[1_000_000] <= 1.5 * naming[200],
        "memory": cost.peak_megabytes <= MOST_MEGABYTES,
        "shared prefix": speed_up(model) >= LEAST_SPEED_UP,
    }
    if missed := [name for name, passed in checks.items() if not passed]:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
