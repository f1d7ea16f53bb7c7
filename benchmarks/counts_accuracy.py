"""Accuracy, candidate recall and CPU seconds a column of the paper's method on the Wikipedia corpus.

For example: counts_accuracy.py domains open --query phrase near --values 3 10 --evidence corpus model,corpus
"""

import argparse
import functools
import itertools
import time

from measure import shared
from naming_sets import Case, cases, spellings

from labeling.engine.counts.indexing import CorpusFile
from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.naming import name_columns
from labeling.engine.options import Options
from labelwright.learning.language_model import CHOICES
from labelwright.learning.names.name import Candidate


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
                model=CHOICES[0] if sources.has_model else "none",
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
    tables = list(cases(asked.set, asked.protocol))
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
