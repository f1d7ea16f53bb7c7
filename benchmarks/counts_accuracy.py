"""Accuracy, candidate recall and CPU seconds a column of the paper's method on the Wikipedia corpus.

For example: counts_accuracy.py domains open --query phrase near --values 3 10 --evidence corpus model,corpus
"""

import argparse
import csv
import functools
import itertools
import json
import random
import runpy
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import shared

from labeling.engine.counts.indexing import CorpusFile
from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labeling.engine.sampling import Sample, sample_rows
from labeling.engine.sources import Candidate

spellings = runpy.run_path(str(shared("yardstick/score.py")))["spellings"]


@dataclass(frozen=True)
class Case:
    sample: Sample
    accepted: list[list[str] | None]
    """For each column its right names, or None if it is not scored."""
    labels: list[str]


def cases(folder: Path, protocol: str) -> Iterator[Case]:
    """As the yardstick's scorer makes them."""
    gold = json.loads((folder / "gold.json").read_text("utf-8"))
    more = folder / "synonyms.json"
    synonyms = json.loads(more.read_text("utf-8")) if more.exists() else {}
    vocabulary = (folder / "labels.txt").read_text("utf-8").splitlines()
    for table, names in gold.items():
        with (folder / table).open(encoding="utf-8", newline="") as source:
            rows = list(csv.reader(source))
        others = synonyms.get(table, [None] * len(names))
        accepted = [own and own + (other or []) for own, other in zip(names, others, strict=True)]
        if protocol == "classes":
            for column in (column for column, own in enumerate(names) if own):
                cells = ([row[column]] for row in rows if row[column])
                yield Case(sample_rows(cells), [names[column]], vocabulary)
        else:
            labels = twenty_labels(table, accepted, vocabulary) if protocol == "given" else []
            yield Case(sample_rows(rows), accepted, labels)


def twenty_labels(table: str, accepted: list[list[str] | None], vocabulary: list[str]) -> list[str]:
    own = list(dict.fromkeys(names[0] for names in accepted if names))
    taken = spellings(*(name for names in accepted if names for name in names))
    others = [label for label in vocabulary if not taken & spellings(label)]
    random.Random(table).shuffle(others)
    return sorted(own + others[: max(0, 20 - len(own))])


class Recorded:
    """A candidate source that keeps what it last proposed."""

    def __init__(self, source: object) -> None:
        self.source, self.last = source, []

    def propose(self, *arguments: object) -> list[Candidate]:
        self.last = self.source.propose(*arguments)
        return self.last


def score(tables: list[Case], chosen: EvidenceOptions, assignment: str) -> str:
    paths = shared("data/corpus").glob("*.jsonl.gz")
    corpus = [CorpusFile(path.name, functools.partial(path.open, "rb")) for path in paths]
    hits = []
    with open_sources(chosen, corpus) as sources:
        step_one = [Recorded(source) for source in sources.candidates]
        started = time.process_time()
        for case in tables:
            options = Options(
                labels=[Candidate(label) for label in case.labels],
                only_labels=bool(case.labels),
                builtin_candidates=sources.builtin,
                builtin_evidence=sources.builtin,
                candidate_sources=step_one,
                evidence_sources=sources.evidence,
                assignment=assignment,
            )
            columns = name_columns(case.sample, options).columns
            pooled = [candidate.label for source in step_one for candidate in source.last]
            for accepted, column in zip(case.accepted, columns, strict=True):
                if accepted:
                    guesses = [column.label], [c.label for c in column.candidates[:4]], pooled
                    hits.append([bool(spellings(*accepted) & spellings(*names)) for names in guesses])
        seconds = (time.process_time() - started) / sum(case.sample.width for case in tables)
    first, four, recall = (100 * sum(measure) / len(hits) for measure in zip(*hits, strict=True))
    found = f", step 1 recall {recall:.0f}" if step_one and not tables[0].labels else ""
    return f"accuracy {first:.0f}, top 4 {four:.0f}{found}, {seconds:.2f} s a column ({len(hits)} scored)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set")
    parser.add_argument("protocol", choices=["classes", "given", "open"])
    parser.add_argument("--evidence", nargs="+", default=["corpus"])
    parser.add_argument("--query", nargs="+", default=["near"])
    parser.add_argument("--values", nargs="+", type=int, default=[10])
    parser.add_argument("--assignment", nargs="+", default=["matched"])
    asked = parser.parse_args()
    tables = list(cases(shared(f"data/tables/{asked.set}"), asked.protocol))
    for evidence, query, values, assignment in itertools.product(
        asked.evidence, asked.query, asked.values, asked.assignment
    ):
        chosen = EvidenceOptions(sources=evidence.split(","), query=query, values=values)
        print(
            f"{evidence}, {query}, k = {values}, {assignment}: {score(tables, chosen, assignment)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
