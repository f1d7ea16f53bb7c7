"""Times `labelwright map` and the peer on 10,000 and 100,000 records, in one run.

    python benchmarks/mapping_speed.py [SET ...]

The records are those of a set's unseen sites, over and over. Each copy's texts get other digits and
letters at their ends, so that no cache is flattered. With no set named, it is books, whose short records
suit the peer best.
"""

import json
import random
import string
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measure import LABELWRIGHT, run, shared

SIZES = (10_000, 100_000)


def varied(text: str, chance: random.Random) -> str:
    alphabets = (string.digits, string.ascii_lowercase)
    tail = (next((chance.choice(a) for a in alphabets if c in a), c) for c in text[-2:])
    return text[:-2] + "".join(tail)


def write_inputs(name: str, size: int, folder: Path) -> list[object]:
    """Writes the records and the training file, and returns the arguments of `map`."""
    paths = sorted(shared(f"data/records/{name}/sites").glob("*.jsonl"))
    sites = [[json.loads(line) for line in path.read_bytes().splitlines()] for path in paths]
    train, records, chance = folder / "train.jsonl", folder / "records.jsonl", random.Random(0)
    train.write_text("".join(json.dumps(record) + "\n" for site in sites[:3] for record in site[:10]))
    unseen = [record for site in sites[3:] for record in site]
    with records.open("w") as out:
        for number, record in enumerate(islice(cycle(unseen), size)):
            elements = [{k: v for k, v in element.items() if k != "label"} for element in record["elements"]]
            for element in elements if number >= len(unseen) else []:
                element["text"] = varied(element["text"], chance)
            out.write(json.dumps({**record, "elements": elements}) + "\n")
    target = shared(f"data/records/{name}/target.csv")
    return ["map", records, "--target", target, "--train", train, "--format", "jsonl"]


def main() -> None:
    peer = [sys.executable, shared("yardstick/peer.py")]
    missed = []
    for name in sys.argv[1:] or ["books"]:
        costs = []
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                arguments = write_inputs(name, size, Path(folder))
                ours, theirs = run([*LABELWRIGHT, *arguments]), run([*peer, *arguments])
            costs.append(ours.seconds)
            ratio = theirs.seconds / ours.seconds
            print(f"{name}, {size:,} records: {ours}; peer {theirs}; {ratio:.1f} times as fast", flush=True)
        checks = {
            "five times as fast as the peer": 5 * ours.seconds <= theirs.seconds,
            "under 2 GB": ours.peak_megabytes < 2000,
            "linear": costs[1] / costs[0] <= 1.2 * SIZES[1] / SIZES[0],
        }
        missed += [f"{name}: not {check}" for check, passed in checks.items() if not passed]
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
