"""The engine's entry: names the columns of one table."""

from collections.abc import Callable

from labeling.engine import assignment
from labeling.engine.affinity import mix
from labeling.engine.options import Options
from labeling.engine.results import ColumnResult, RankedLabel, TableResult
from labeling.engine.sampling import Sample
from labelwright.progress import Progress, silent


def name_columns(
    sample: Sample,
    options: Options | None = None,
    progress: Progress = silent,
    on_column: Callable[[ColumnResult], None] = lambda column: None,
) -> TableResult:
    """`on_column` hears of each column as it finishes; the final joint choice may revise it."""
    options = options or Options()
    language = "en" if options.language == "auto" else options.language
    pool = list(options.labels)
    for proposer in () if options.only_labels else options.candidate_sources:
        pool += proposer.propose(sample, language, progress)
    columns = []
    for index in range(sample.width):
        progress("Naming columns", index, sample.width)
        own = {c.label: c for c in pool if c.column in (None, index) and sample.values[index]}
        labels = list(own)
        sources = options.evidence_sources if own else ()
        evidence = [source.weigh(sample, index, labels, language, progress) for source in sources]
        scores = mix(evidence, labels, [c.weight for c in own.values()]) if own else []
        ranked = [RankedLabel(c.label, float(s), c.origin) for c, s in zip(own.values(), scores, strict=True)]
        ranked.sort(key=lambda item: -item.score)
        columns.append(
            ColumnResult(index, ranked[0].label if own else None, candidates=ranked, evidence=evidence)
        )
        on_column(columns[-1])
    choose = assignment.greedy if options.assignment == "greedy" else assignment.matched
    chosen = choose([{c.label: c.score for c in column.candidates} for column in columns])
    return TableResult(
        [ColumnResult(**{**vars(c), "label": label}) for c, label in zip(columns, chosen, strict=True)],
        language,
    )
