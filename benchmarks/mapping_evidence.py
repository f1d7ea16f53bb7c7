"""The trials on which the site model is fitted, and the evidence that it finds for each of their sites."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from mapping_sets import OUR_EXPORTS, SETS, Trial, invented_sites, record_set, sheets, table_pairs
from measure import shared

from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping.evidence import Evidence, Neighbours
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.questions import Answers
from extraction.engine.mapping.sites import Site
from labelwright.files.schemas import Column
from labelwright.values import loose
from labelwright.values.proposals import propose
from labelwright.values.types import QUANTITIES

NO_MODEL = ", no model"


@dataclass(frozen=True)
class Case:
    """One site of one trial."""

    group: str
    protocol: str
    trial: int
    evidence: Evidence
    neighbours: Neighbours
    cooccurrence: np.ndarray
    #: (slots, states): counts of elements.
    truth: np.ndarray
    importance: np.ndarray


def all_cases(folders: Sequence[Path] = ()) -> Iterator[tuple[str, float, Trial]]:
    """Each trial with its protocol, and how much it counts. With `folders`, only those."""
    for folder in folders or [None]:
        for whole in invented_sites(folder) if folder else invented_sites():
            yield from _of_invented(replace(whole, group="invented"))
    if folders:
        return
    for whole in map(record_set, SETS):
        yield from _of_shared(whole)
    for pair in table_pairs():
        yield "rows only", 0.1, pair
        yield "no keys", 0.1, pair.bare()
        yield "names only", 0.1, replace(pair, rows=[])
    for folder, share in ((shared("data/tables/business"), 0.2), (OUR_EXPORTS, 0.1)):
        yield from (("sheets", share, each) for each in sheets(folder))


def _of_shared(whole: Trial) -> Iterator[tuple[str, float, Trial]]:
    for first in (0, 3, 6):
        yield "three splits", 1, whole.split(first)
        if whole.group in ("artworks", "book_lists"):
            yield "no keys or paths", 0.3, whole.bare().split(first)
    many = [record for site in whole.sites[1::2] for record in site[:30]]
    yield "many labelled", 0.4, replace(whole, labelled=many, sites=whole.sites[::2])
    yield "rows only", 0.4, whole.split(each=0)
    yield "three records", 0.3, replace(whole.split(), sites=[site[:3] for site in whole.sites[3:]])
    yield "three rows", 0.2, replace(whole.split(each=0), rows=whole.rows[:3])
    yield "labelled only", 0.4, replace(whole.split(), rows=[])
    yield "names and types", 1, replace(whole.split(each=0), rows=[])
    yield "rules only", 0.3, _with_rules(whole.split(each=0))


def _of_invented(whole: Trial) -> Iterator[tuple[str, float, Trial]]:
    yield "names only", 0.5, replace(whole, rows=[])
    yield "names, no embeddings", 0.15, replace(whole, rows=[], embeddings=False)
    yield "rules only", 0.2, _with_rules(whole)
    yield "ten rows", 0.3, whole
    for first in (0, 1):
        labelled = [record for site in whole.sites[first::2] for record in site]
        yield "three sites", 0.25, replace(whole, labelled=labelled, sites=whole.sites[1 - first :: 2])
    yield "one site, no rows", 0.2, replace(whole, rows=[], labelled=whole.sites[0], sites=whole.sites[1:])


def _with_rules(trial: Trial) -> Trial:
    """With the rules that its rows would be given, and without the rows."""
    cells = (Counter(row[place] for row in trial.rows) for place in range(len(trial.columns)))
    return replace(trial, columns=tuple(map(_ruled, trial.columns, cells)), rows=[])


def _ruled(column: Column, cells: Counter[str]) -> Column:
    rules = propose(column.name, cells, lambda _word: ()).rules
    sizes = [size for size in map(loose.number, cells) if size is not None]
    if rules.type in QUANTITIES and sizes and min(sizes) >= 0:
        rules = replace(rules, minimum=f"{min(sizes) / 3:f}", maximum=f"{max(sizes) * 3:f}")
    return Column(rules.name, rules.type, **rules.constraints())


def gather_all(trials: Iterable[tuple[str, float, Trial]], answers: Answers) -> list[Case]:
    """A trial that asks the language model comes once more without its answers."""
    cases = []
    for number, (protocol, share, trial) in enumerate(trials):
        own = _gather(number, protocol, share, trial, answers)
        cases += own
        if protocol in ("names only", "names and types", "sheets", "ten rows"):
            for case in own:
                evidence = {
                    name: each for name, each in case.evidence.items() if not name.startswith("model")
                }
                cases.append(
                    replace(
                        case, protocol=protocol + NO_MODEL, evidence=evidence, importance=case.importance / 3
                    )
                )
    return cases


def _gather(number: int, protocol: str, share: float, trial: Trial, answers: Answers) -> list[Case]:
    mapper, cases = train(trial.columns, trial.rows, trial.labelled, use_embeddings=trial.embeddings), []
    gatherer, states = mapper._scorer.gatherer, mapper._training_data.state
    for records in trial.sites:
        site = Site(learn_layout(records), records)
        truth = np.zeros((len(site.fields) + 1, len(trial.columns) + 1))
        for record, slots in zip(records, site.layout.assign(records), strict=True):
            np.add.at(truth, (slots, [states(element.label) for element in record.elements]), 1)
        evidence, sizes = gatherer.of_slots(site, mapper._pooled(site), answers), truth[:-1].sum(axis=1)
        own = (
            evidence,
            gatherer.neighbours(site),
            site.cooccurrence,
            truth[:-1],
            (sizes / sizes.max()) ** 0.75,
        )
        cases.append(Case(trial.group, protocol, number, *own))
    total = sum(case.importance[case.truth.argmax(axis=1) > 0].sum() for case in cases)
    return [replace(case, importance=case.importance * 50 * share / total) for case in cases]
