"""Name the columns of a table from Python: plain lists in, plain dicts out, and no Django to set up."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from labeling.engine.options import Options, check_own_labels
from labeling.engine.sampling import sample_rows
from labelwright.errors import LabelwrightError
from labelwright.learning.language_model import default_model
from labelwright.learning.names.name import Candidate
from labelwright.learning.pretrained import suggesting

__all__ = ["label_rows"]


def label_rows(
    rows: Iterable[Iterable[object]],
    *,
    labels: Iterable[str] | Mapping[str, float] | None = None,
    add_labels: Iterable[str] | Mapping[str, float] = (),
    about: str = "",
    style: str = "words",
    language: str = "auto",
    model: str | None = None,
    why: bool = False,
) -> dict[str, Any]:
    """What `labelwright label --format jsonl` writes for one table.

    `rows` has no header and is read once; None and NaN are empty cells. `labels` are the only names to
    choose from, while `add_labels` compete with the found ones. Either may map each name to a preference
    weight. `about` says what the table is about. `why` adds each source's evidence.
    Raises LabelwrightError, also if the model cannot be had.
    """
    from labeling.engine.naming import name_columns

    given = _candidates(() if labels is None else labels) + _candidates(add_labels)
    check_own_labels(given)
    options = Options(
        model=model or default_model(),
        require_model=True,
        about=[about],
        style=style,
        language=language,
        labels=given,
        only_labels=labels is not None,
    )
    with suggesting('Or pass model="none", which needs no download, but gets most names wrong.'):
        result = name_columns(sample_rows(map(_cells, rows)), options)
    for notice in result.notices:
        warnings.warn(notice, stacklevel=2)
    return result.as_json(why=why)


def _candidates(labels: Iterable[str] | Mapping[str, float]) -> list[Candidate]:
    if isinstance(labels, str):
        raise LabelwrightError("The labels must be a list of names, not one string.")
    if isinstance(labels, Mapping):
        return [Candidate(str(label), weight) for label, weight in labels.items()]
    return [Candidate(str(label)) for label in labels]


def _cells(row: Iterable[object]) -> list[str]:
    if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
        raise LabelwrightError(
            f"Each row must be a list of cells, not {type(row).__name__}. Of a data frame, pass `values`."
        )
    return ["" if _is_missing(cell) else str(cell) for cell in row]


def _is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, Real) and cell != cell)
