"""The same ads or records through the command, and through a real server from upload to downloaded CSV.

Both start cold and train their model. A machine's speed drifts, so they take turns, and the fastest run of
each counts. It fails if the app takes over twice as long.
"""

import argparse
import csv
import os
import sys
import tempfile
from pathlib import Path

import inputs
import mapping_speed
import measure
import scale

MOST_RATIO = 2


def command_seconds(kind: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if kind == "ads":
            ads = inputs.write_ads(folder, count)
            arguments = ["tag", ads, "--input-format", "lines", "--train", inputs.TAGGED_ADS]
        else:
            arguments = [*mapping_speed.write_inputs("books", count, folder), "--format", "csv"]
        os.environ["LABELWRIGHT_HOME"] = name
        cost = measure.run([*measure.LABELWRIGHT, *arguments], folder / "out.csv")
        with (folder / "out.csv").open(encoding="utf-8", newline="") as table:
            if sum(1 for _row in csv.reader(table)) <= count:
                sys.exit("The command left rows out.")
    print(f"{count:,} {kind}, the command: {cost}", flush=True)
    return cost.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["ads", "records"])
    parser.add_argument("count", nargs="?", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    work = arguments.kind, arguments.count
    runs = [(command_seconds(*work), scale.run(*work)[0]) for _run in range(arguments.runs)]
    command, app = map(min, zip(*runs, strict=True))
    print("Run by run:", ", ".join(f"{own / other:.2f}" for other, own in runs))
    print(f"The app takes {app:.1f} s and the command {command:.1f} s: {app / command:.2f} times as long.")
    if app > MOST_RATIO * command:
        sys.exit(f"Missed: at most {MOST_RATIO} times.")


if __name__ == "__main__":
    main()
