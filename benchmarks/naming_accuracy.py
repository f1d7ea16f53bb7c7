"""Accuracy, candidate recall and calibration of the built-in naming, and accuracy of each source alone.

For example: naming_accuracy.py domains:given domains:open t2d-classes:classes --looks 0
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from counts_accuracy import Case, cases, spellings
from measure import shared

from labeling.engine import assignment, naming, ranking
from labeling.engine.affinity import affinity
from labeling.engine.options import MODELS, Options
from labeling.engine.results import ColumnResult
from labeling.engine.sampling import sample_rows
from labeling.engine.sources import Candidate


def judged(case: Case, model: str) -> Iterator[tuple[str, bool]]:
    """Each measure's verdict on each scored column."""
    labels = [Candidate(label) for label in case.labels]
    columns = naming.name_columns(
        case.sample, Options(model=model, labels=labels, only_labels=bool(labels))
    ).columns
    sources = {evidence.source for column in columns for evidence in column.evidence}
    alone = {
        source: assignment.matched([scores_by(source, c) for c in columns]) for source in sorted(sources)
    }
    for column, accepted in zip(columns, case.accepted, strict=True):
        if not accepted:
            continue
        right = spellings(*accepted)
        hits = [bool(right & spellings(candidate.label)) for candidate in column.candidates]
        yield from {"accuracy": hits[0], "top 4": any(hits[:4]), "candidate recall": any(hits)}.items()
        yield "confident", column.confident
        if column.confident or column.weak:
            yield f"right when {'confident' if column.confident else 'weak'}", hits[0]
        for source, chosen in alone.items():
            if chosen[column.index]:
                yield f"only {source}", bool(right & spellings(chosen[column.index]))


def scores_by(source: str, column: ColumnResult) -> dict[str, float]:
    for evidence in column.evidence:
        if evidence.source == source:
            return dict(sorted(zip(evidence.labels, affinity(evidence.weights), strict=True)))
    return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="SET:PROTOCOL")
    parser.add_argument("--model", choices=MODELS, default=MODELS[0])
    parser.add_argument("--looks", type=int, help="the most closer looks at an unsettled column")
    parser.add_argument("--rows", type=int, help="keep only this many rows of each table")
    arguments = parser.parse_args()
    naming._SHORTLISTS = naming._SHORTLISTS[: arguments.looks]
    ranking._CANDIDATES_KEPT = ranking._LABELS_EXPLAINED = 10_000
    for run in arguments.runs:
        name, protocol = run.split(":")
        verdicts, width, started = defaultdict(list), 0, time.process_time()
        for case in cases(shared(f"data/tables/{name}"), protocol):
            if arguments.rows:
                case = Case(sample_rows(case.sample.rows[: arguments.rows]), case.accepted, case.labels)
            width += case.sample.width
            for measure, verdict in judged(case, arguments.model):
                verdicts[measure].append(verdict)
        print(f"{run}: {(time.process_time() - started) / width:.2f} s of CPU a column")
        for measure, found in verdicts.items():
            print(f"  {measure}: {100 * fmean(found):.1f}% of {len(found)}", flush=True)


if __name__ == "__main__":
    main()
