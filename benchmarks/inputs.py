"""Files of any size to import."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT

TAGGED_ADS = ROOT / "annotation" / "sample" / "ads.jsonl"
_PLACES = ROOT / "labeling" / "sample" / "places.csv"


def write_rows(folder: Path, count: int) -> Path:
    """Distinct rows of 8 cells."""
    rows, path = _PLACES.read_text("utf-8").splitlines(), folder / "rows.csv"
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"{number + 1},{rows[number % len(rows)]}\n" for number in range(count))
    return path


def write_ads(folder: Path, count: int) -> Path:
    """Distinct ads of about 150 characters, each the start of one sample ad and the end of another."""
    lines = TAGGED_ADS.read_text("utf-8").splitlines()
    texts, path = [" ".join(json.loads(line)["text"].split()) for line in lines], folder / "ads.txt"
    with path.open("w", encoding="utf-8") as out:
        for number in range(count):
            start = texts[number % len(texts)][:75].rpartition(" ")[0]
            end = texts[number // len(texts) % len(texts)][-70:].partition(" ")[2]
            out.write(f"{start} {end} Ref. {number}\n")
    return path


def books(count: int) -> Iterator[list[str]]:
    """Each as a shop lists it, in six or seven elements."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubcdlmnprst", k=chance.randint(3, 9))).title() for _ in range(5000)]
    for number in range(count):
        yield [
            " ".join(chance.choices(words, k=chance.randint(1, 5))),
            "by " + " ".join(chance.choices(words, k=2)),
            chance.choice(["Paperback", "Hardcover"]),
            *([f"List Price: ${chance.randint(30, 60)}.99"] if number % 3 else []),
            f"Our Price: ${chance.uniform(3, 30):.2f}",
            "Usually ships in 2 days",
            f"ISBN 978{chance.randrange(10**10):010d}",
        ]


def write_records(folder: Path, count: int) -> Path:
    """One shop's books."""
    path = folder / "shop.jsonl"
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps({"source": "shop", "elements": book}) + "\n" for book in books(count))
    return path
