"""Trains on long ads with many attributes and tags them, and again with a tenth of either.

Fails if a run takes 1 GB, or if ten times the attributes or the length takes over twelve times the CPU time.
"""

import argparse
import json
import random
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

import measure

MOST_MEGABYTES, MOST_TIMES = 1000, 12
_WORDS, _VALUES = 30_000, 60


def write_ads(folder: Path, count: int, characters: int, attributes: int) -> tuple[Path, Path]:
    """The ads with their tags, and without. Each is one line: mentions among words of Zipf frequency."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubcdlmnprst", k=chance.randint(2, 8))) for _ in range(_WORDS)]
    weights = list(accumulate(1 / rank for rank in range(1, _WORDS + 1)))
    captions = [chance.sample(words[200:], 3) for _ in range(attributes)]
    values = [chance.sample(words[200:], _VALUES) for _ in range(attributes)]
    tagged, plain = folder / "tagged.jsonl", folder / "ads.txt"
    with tagged.open("w", encoding="utf-8") as with_tags, plain.open("w", encoding="utf-8") as without:
        for _ad in range(count):
            text, spans = "", []
            while len(text) < characters:
                text += " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(0, 6))) + " "
                number = chance.randrange(attributes)
                value = " ".join(chance.sample(values[number], chance.randint(1, 2)))
                if number % 2:
                    value = chance.choice(["%d", "%d.50"]) % chance.randrange(1, 2000)
                for piece, role in ((chance.choice(captions[number]), ":meta"), (value, "")):
                    spans.append([len(text), len(text) + len(piece), f"a{number}{role}"])
                    text += piece + chance.choice([" ", ": "] if role else [",", "."])
                text += " "
            with_tags.write(json.dumps({"text": text, "label": spans}) + "\n")
            without.write(text + "\n")
    return tagged, plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=300)
    parser.add_argument("--characters", type=int, default=20_000)
    parser.add_argument("--attributes", type=int, default=100)
    parser.add_argument("--models", nargs="+", default=["combined", "hmm", "nested"])
    arguments = parser.parse_args()
    characters, attributes, misses = arguments.characters, arguments.attributes, []
    sizes = {
        "the length": (characters // 10, attributes),
        "the attributes": (characters, attributes // 10),
        "": (characters, attributes),
    }
    for model in arguments.models:
        costs = {}
        for name, size in sizes.items():
            with tempfile.TemporaryDirectory() as folder:
                tagged, plain = write_ads(Path(folder), arguments.ads, *size)
                job = ["tag", plain, "--input-format", "lines", "--train", tagged, "--model", model]
                costs[name] = measure.run([*measure.LABELWRIGHT, *job])
            print(f"{model}, {size[0]:,} characters, {size[1]} attributes: {costs[name]}", flush=True)
        if max(cost.peak_megabytes for cost in costs.values()) >= MOST_MEGABYTES:
            misses.append(f"{model} took {MOST_MEGABYTES:,} MB or more.")
        whole = costs.pop("")
        for name, tenth in costs.items():
            times = whole.cpu_seconds / tenth.cpu_seconds
            print(f"{model}: ten times {name} took {times:.1f} times as long")
            if times > MOST_TIMES:
                misses.append(f"With {model}, ten times {name} took over {MOST_TIMES} times as long.")
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
