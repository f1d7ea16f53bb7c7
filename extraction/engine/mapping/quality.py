"""How well a site is mapped when the model has seen none of it: leaves out one labelled site at a time."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from extraction.engine import CONFIDENT, DEFAULT_MODEL
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.sites import by_source
from extraction.engine.sampling import spread
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.files.schemas import Column
from labelwright.learning import metrics
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_RECORDS_A_SITE = 1000


def leave_one_site_out(
    columns: Sequence[Column],
    target_rows: Sequence[Sequence[str]],
    labelled: Sequence[Record],
    model: str = DEFAULT_MODEL,
    *,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Ready for JSON. Shares run from 0 to 1, and are None where there is nothing to divide by."""
    sites = by_source(record for record in labelled if record.elements)
    if not sites:
        raise LabelwrightError(_("Quality is measured on labelled records: approve a site or upload some."))
    confusion: Counter[tuple[str | None, str | None]] = Counter()
    confident: Counter[bool] = Counter()
    reports: list[dict[str, Any]] = []
    wholly_right = 0
    for done, (source, all_records) in enumerate(sites.items()):
        report = _steady(progress, done, len(sites))
        report("")
        records = spread(all_records, _RECORDS_A_SITE)
        others = [record for record in labelled if record.source != source]
        mapped = train(columns, target_rows, others, model, progress=report).map_site(records)
        pairs = [
            [(element.label, label) for element, label in zip(record.elements, labels, strict=True)]
            for record, labels in zip(records, mapped.labels, strict=True)
        ]
        own = Counter(pair for record in pairs for pair in record)
        whole = sum(all(truth == guess for truth, guess in record) for record in pairs)
        chances = mapped.confidences
        confident.update(
            truth == guess
            for record, slots in zip(pairs, mapped.slots, strict=True)
            for (truth, guess), slot in zip(record, slots, strict=True)
            if chances[slot].get(guess, 0) > CONFIDENT
        )
        confusion += own
        wholly_right += whole
        figures = {"accuracy": metrics.accuracy(own), "whole_record": whole / len(records)}
        reports.append({"name": source, "records": len(records), **figures})
    scored = sum(site["records"] for site in reports)
    return {
        "columns": _column_reports(columns, confusion),
        "sites": reports,
        "macro_f1": metrics.macro_f1(confusion),
        "accuracy": metrics.accuracy(confusion),
        "whole_record": wholly_right / scored,
        "records": scored,
        "confident": {"count": confident.total(), "right": confident[True]},
    }


def _steady(progress: Progress, site: int, sites: int) -> Progress:
    """Training's own steps would make the bar jump about, but each is a chance to be cancelled."""

    def report(step: str, done: int = 0, total: int = 0) -> None:
        progress(_("Leaving out one site at a time"), site, sites)

    return report


def _column_reports(columns: Sequence[Column], confusion: metrics.Confusion) -> list[dict[str, Any]]:
    scores = metrics.label_scores(confusion)
    return [
        {
            "name": column.name,
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1 if score.true or score.predicted else None,
            "support": int(score.true),
        }
        for column in columns
        for score in [scores.get(column.name, metrics.LabelScore(0, 0, 0))]
    ]
