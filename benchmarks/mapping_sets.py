"""The sets of records that the mapping benchmarks share, and ways of splitting them."""

import csv
import json
import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from measure import shared

from labelwright.files.records import Element, Record, read_records
from labelwright.files.schemas import Column, read_target

SETS = ("artworks", "book_lists", "books", "cameras")
OUR_SITES = Path(__file__).with_name("sites")
OUR_EXPORTS = Path(__file__).with_name("exports")

# Two tables of one domain, and which of their columns hold the same thing. The pairs are model-labelled.
_TABLE_PAIRS = [
    ("albums-rollingstone-2012", "albums-rollingstone-2020", {0: 0, 1: 1, 2: 2, 3: 3}),
    ("books-goodreads", "books-gutenberg", {0: 0, 1: 1, 4: 3}),
    ("football-stadiums", "football-dbpedia", {0: 0, 2: 1, 3: 5}),
    ("medicines-uganda", "medicines-india", {0: 0}),
    ("movies-vega", "movies-biopics", {0: 0, 1: 1, 5: 4}),
    ("posters-rca", "posters-concerts", {1: 1, 5: 2}),
    ("videogames-vgchartz", "videogames-corgis", {0: 0, 1: 3, 2: 5, 3: 1, 4: 2, 6: 4}),
    ("watches-chrono24", "watches-catalogue", {0: 1, 1: 0, 2: 3, 4: 2, 7: 5}),
]


@dataclass(frozen=True)
class Trial:
    group: str
    columns: tuple[Column, ...]
    rows: list[list[str]]
    labelled: list[Record]
    sites: list[list[Record]]
    """The records to map. They carry their true labels, which no model reads."""
    embeddings: bool = True

    def split(self, first: int = 0, each: int = 10) -> "Trial":
        """Some records of three sites for training, and the other sites to map."""
        known, others = self.sites[first : first + 3], self.sites[:first] + self.sites[first + 3 :]
        return replace(self, labelled=[record for site in known for record in site[:each]], sites=others)

    def bare(self) -> "Trial":
        """With no keys and no paths."""

        def strip(record: Record) -> Record:
            return record._replace(elements=tuple(Element(e.text, e.label) for e in record.elements))

        sites = [[strip(record) for record in site] for site in self.sites]
        return replace(self, labelled=[strip(record) for record in self.labelled], sites=sites)


def record_set(name: str) -> Trial:
    folder, sites = shared(f"data/records/{name}"), []
    with (folder / "target.csv").open("rb") as stream:
        target = read_target(stream, "target.csv")
    for path in sorted(folder.glob("sites/*.jsonl")):
        with path.open("rb") as stream:
            sites.append([item for item in read_records(stream, path.name) if isinstance(item, Record)])
    return Trial(name, target.columns, target.rows, [], sites)


def table_pairs() -> Iterator[Trial]:
    """Eight more domains: each table of a pair as the target, and the other as a site."""
    folder = shared("data/tables/domains")
    headers = json.loads((folder / "gold.json").read_text("utf-8"))

    def table(name: str) -> tuple[list[str], list[list[str]]]:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return [labels[0] for labels in headers[f"{name}.csv"]], list(csv.reader(file))

    for first, second, same in _TABLE_PAIRS:
        for target, site, places in ((first, second, {b: a for a, b in same.items()}), (second, first, same)):
            (names, rows), (keys, cells) = table(target), table(site)
            labels = [names[places[at]] if at in places else None for at in range(len(keys))]
            yield Trial("tables", tuple(map(Column, names)), rows, [], [_records(site, cells, labels, keys)])


def sheets(folder: Path) -> Iterator[Trial]:
    """Exports under their own headers, onto an empty target in other words, as the yardstick draws it."""
    gold, synonyms = (
        json.loads((folder / f"{name}.json").read_text("utf-8")) for name in ("gold", "synonyms")
    )
    for table, columns in gold.items():
        draw, keys = (
            random.Random(table),
            [names[0] if names else f"field {n}" for n, names in enumerate(columns)],
        )
        labels: list[str | None] = []
        for names in synonyms[table]:
            free = [name for name in names or () if name not in keys + labels]
            labels.append(draw.choice(free) if free and draw.random() < 0.85 else None)
        with (folder / table).open(encoding="utf-8", newline="") as file:
            records = _records(table, list(csv.reader(file)), labels, keys)
        yield Trial(folder.name, tuple(map(Column, sorted(filter(None, labels)))), [], [], [records])


def invented_sites(folder: Path = OUR_SITES) -> Iterator[Trial]:
    for path in sorted(folder.glob("*.toml")):
        domain = tomllib.loads(path.read_text("utf-8"))
        sites = [
            _records(f"site {n}", _cells(site["records"]), site["labels"], site.get("keys"))
            for n, site in enumerate(domain["sites"])
        ]
        yield Trial(path.stem, tuple(map(Column, domain["columns"])), _cells(domain["rows"]), [], sites)


def _cells(lines: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in lines.strip("\n").splitlines()]


def _records(
    site: str, rows: list[list[str]], labels: list[str | None], keys: list[str] | None
) -> list[Record]:
    fields = list(zip(labels, keys or [""] * len(labels), strict=True))
    elements = (zip(row, fields, strict=True) for row in rows)
    return [
        Record(
            site, tuple(Element(text, label or None, "", key) for text, (label, key) in own if text.strip())
        )
        for own in elements
    ]
