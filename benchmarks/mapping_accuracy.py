"""Prints the accuracy tables of docs/mapping-method.md.

    python benchmarks/mapping_accuracy.py [site] [paper] [rows] [starts] [strays]

The protocols are the yardstick's, run in this process. With no table named, it prints all.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from statistics import mean
from unittest import mock

from mapping_sets import SETS, Trial, record_set

from extraction.engine.mapping.mapper import MODELS, MappedSite, train
from extraction.engine.mapping.quality import CONFIDENT
from labelwright.files.records import Record
from labelwright.learning import embeddings, metrics
from labelwright.learning.pretrained import ModelUnavailable


@cache
def whole_sets() -> list[Trial]:
    return [record_set(name) for name in SETS]


def unseen(each: int = 10) -> list[Trial]:
    return [whole.split(each=each) for whole in whole_sets()]


def approved() -> list[Trial]:
    return [
        replace(t, labelled=t.labelled + [site[0] for site in t.sites], sites=[site[1:] for site in t.sites])
        for t in unseen()
    ]


def outcomes(records: list[Record], site: MappedSite) -> Iterator[tuple[str | None, str | None, float]]:
    for record, slots, labels in zip(records, site.slots, site.labels, strict=True):
        for element, slot, label in zip(record.elements, slots, labels, strict=True):
            yield element.label, label, site.confidences[slot].get(label, 0)


def report(
    title: str, trials: list[Trial], model: str = "site"
) -> list[tuple[str | None, str | None, float]]:
    """Prints each set's macro F1 and their mean. Returns every element's truth, label and confidence."""
    scores, everything = [], []
    for trial in trials:
        mapper = train(trial.columns, trial.rows, trial.labelled, model)
        own = [found for site in trial.sites for found in outcomes(site, mapper.map_site(site))]
        scores.append(100 * metrics.macro_f1(Counter(found[:2] for found in own)))
        everything += own
    print(f"| {title} |", *(f"{score:.1f} |" for score in [*scores, mean(scores)]), flush=True)
    return everything


def site() -> None:
    for title, trials in (("unseen sites", unseen()), ("1 approved", approved())):
        found = report(f"site, {title}", trials)
        for low, high in ((0, 0.7), (0.7, CONFIDENT), (CONFIDENT, 1)):
            for kind, part in (("all", found), ("given a column", [f for f in found if f[1] is not None])):
                if band := [
                    (truth == label, chance) for truth, label, chance in part if low < chance <= high
                ]:
                    right, said = map(mean, zip(*band, strict=True))
                    print(f"  {low}-{high}, {kind}: {len(band):,}, {said:.1%} said, {right:.1%} right")


def paper() -> None:
    for model in MODELS[1:]:
        report(f"{model}, unseen sites", unseen(), model)
        report(f"{model}, 1 approved", approved(), model)


def rows() -> None:
    for each in (1, 10, 50):
        report(f"{each} a site, no rows", [replace(trial, rows=[]) for trial in unseen(each)])
        report(f"{each} a site, with rows", unseen(each))


def starts() -> None:
    report("rows only", unseen(0))
    report("names and types only", [replace(trial, rows=[]) for trial in unseen(0)])
    with mock.patch.object(embeddings, "load", side_effect=ModelUnavailable(embeddings.MINILM, "left out")):
        report("no embeddings", unseen())


def strays() -> None:
    """Swaps the texts of two columns in one record of fifty, and looks for them."""
    for trial in unseen():
        mapper, chance, counts = train(trial.columns, trial.rows, trial.labelled), random.Random(0), Counter()
        for records in map(list, trial.sites):
            mapped = mapper.map_site(records)
            swapped = {(row, at) for row in range(0, len(records), 50) for at in swap(records, row, chance)}
            found = mapper.disagreements(mapped.layout, records, [p.column for p in mapped.suggestions])
            flagged = {(stray.record, stray.element) for stray in found}
            counts["swapped"] += len({row for row, _ in swapped})
            counts["found"] += len({row for row, _ in swapped} & {row for row, _ in flagged})
            counts["others flagged"] += len({row for row, _ in flagged} - {row for row, _ in swapped})
            counts["records"] += len(records)
        print(trial.group, dict(counts), flush=True)


def swap(records: list[Record], row: int, chance: random.Random) -> list[int]:
    elements = list(records[row].elements)
    places = list({e.label: at for at, e in enumerate(elements) if e.label}.values())
    if len(places) < 2:
        return []
    a, b = chance.sample(places, 2)
    elements[a], elements[b] = (
        elements[a]._replace(text=elements[b].text),
        elements[b]._replace(text=elements[a].text),
    )
    records[row] = records[row]._replace(elements=tuple(elements))
    return [a, b]


if __name__ == "__main__":
    tables = {table.__name__: table for table in (site, paper, rows, starts, strays)}
    print("| |", *(f"{name} |" for name in (*SETS, "mean")))
    for name in sys.argv[1:] or tables:
        tables[name]()
