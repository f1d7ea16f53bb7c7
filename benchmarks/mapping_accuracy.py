"""Compares the four mapping models, and counts the swapped values that are found.

    python benchmarks/mapping_accuracy.py [models] [strays]

The protocols are the yardstick's, run in this process. With no table named, it prints all.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import mean

from mapping_sets import SETS, Trial, record_set

from extraction.engine import MODELS
from extraction.engine.mapping.mapper import train
from labelwright.files.records import Record
from labelwright.learning import metrics


@cache
def whole_sets() -> list[Trial]:
    return [record_set(name) for name in SETS]


def unseen() -> list[Trial]:
    return [whole.split() for whole in whole_sets()]


def approved() -> list[Trial]:
    return [
        replace(t, labelled=t.labelled + [site[0] for site in t.sites], sites=[site[1:] for site in t.sites])
        for t in unseen()
    ]


def report(title: str, trials: list[Trial], model: str) -> None:
    """Prints each set's macro F1, and their mean."""
    scores = []
    for trial in trials:
        mapper, pairs = train(trial.columns, trial.rows, trial.labelled, model), Counter()
        for records in trial.sites:
            for record, labels in zip(records, mapper.map_site(records).labels, strict=True):
                pairs.update(zip((element.label for element in record.elements), labels, strict=True))
        scores.append(100 * metrics.macro_f1(pairs))
    print(f"| {title} |", *(f"{score:.1f} |" for score in [*scores, mean(scores)]), flush=True)


def models() -> None:
    for model in MODELS:
        report(f"{model}, unseen sites", unseen(), model)
        report(f"{model}, 1 approved", approved(), model)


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
    tables = {table.__name__: table for table in (models, strays)}
    print("| |", *(f"{name} |" for name in (*SETS, "mean")))
    for name in sys.argv[1:] or tables:
        tables[name]()
