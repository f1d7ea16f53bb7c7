"""What there is to learn from, checked and cut to size: the target's cells, and labelled records."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from extraction.engine.kinds import orders
from extraction.engine.mapping.sites import Field, by_source, labelled_fields
from extraction.engine.sampling import spread
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.files.schemas import Column
from labelwright.translation import gettext as _

_CELLS_A_COLUMN = 1000
_CELLS = 10_000  # A random field has a weight for each feature and column, so a wide target gets fewer.
_RECORDS_A_SITE = 200
_ELEMENTS = 20_000
_SCORES = 5_000_000  # Training gives each element a score for each column.
_ROWS_TO_COMPARE = 100
_BETWEEN_PARTS = re.compile(r"[,;] | [/|>] ")


class TrainingData:
    def __init__(
        self, columns: Sequence[Column], rows: Sequence[Sequence[str]], labelled: Sequence[Record]
    ) -> None:
        if not columns:
            raise LabelwrightError(_("The target has no column."))
        for name, count in Counter(column.name for column in columns).most_common(1):
            if count > 1:
                raise LabelwrightError(
                    _("The target has %(count)d columns named “%(name)s”. Rename all but one.")
                    % {"count": count, "name": name}
                )
        self.columns = list(columns)
        self.names: list[str | None] = [None, *(column.name for column in columns)]
        """The label of each state."""
        self._states = {name: state for state, name in enumerate(self.names)}
        most = min(_CELLS_A_COLUMN, _CELLS // len(columns) + 1)
        self.cells = [
            spread([row[at] for row in rows if at < len(row) and row[at].strip()], most)
            for at in range(len(columns))
        ]
        self._rows = spread(rows, _ROWS_TO_COMPARE)
        for label in {element.label for record in labelled for element in record.elements}:
            self.state(label)
        sites = by_source(record for record in labelled if record.elements)
        self.sites = {source: spread(records, _RECORDS_A_SITE) for source, records in sites.items()}

    def state(self, label: str | None) -> int:
        if label not in self._states:
            columns = ", ".join(column.name for column in self.columns)
            raise LabelwrightError(
                _("The label “%(label)s” is no column of the target, which has %(columns)s.")
                % {"label": label, "columns": columns}
            )
        return self._states[label]

    @cached_property
    def records(self) -> list[Record]:
        """Labelled records to train on. Each site has an equal allowance, so that none drowns the others."""
        most = min(_ELEMENTS, _SCORES // len(self.names))
        allowance = most / max(len(self.sites), 1)
        chosen = []
        for records in self.sites.values():
            length = sum(len(record.elements) for record in records) / len(records)
            chosen += spread(records, max(1, int(allowance / length)))
        # One wide record from each of a thousand sites is still too much.
        elements = sum(len(record.elements) for record in chosen)
        return chosen if elements <= 2 * most else spread(chosen, max(1, len(chosen) * most // elements))

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([self._states[e.label] for record in self.records for e in record.elements], np.intp)

    @cached_property
    def fields(self) -> list[Field]:
        """The target's columns, then the slots of the labelled sites."""
        fields = [Field(c.name, spread(self.cells[at], 200), at + 1) for at, c in enumerate(self.columns)]
        for at in np.flatnonzero(self.in_parts > 0.5).tolist():
            # A site may give "Leeds" of "12 Park Row, Leeds" as a field of its own.
            pieces = [_BETWEEN_PARTS.split(cell) for cell in spread(self.cells[at], 200)]
            fields += [
                Field("", [own[place] for own in pieces if len(own) > 1], at + 1) for place in (0, 1, -1)
            ]
        for records in by_source(self.records).values():
            fields += labelled_fields(records, self._states)
        return fields

    @cached_property
    def in_parts(self) -> np.ndarray:
        """For each column, the share of its cells that hold several things."""
        return np.array(
            [np.mean([len(_BETWEEN_PARTS.split(c)) > 1 for c in own[:200] or [""]]) for own in self.cells]
        )

    @cached_property
    def orders(self) -> np.ndarray:
        """(columns, columns): which hold a greater number than which, row by row."""
        table = [dict(enumerate(row[: len(self.columns)])) for row in self._rows]
        for record in spread(self.records, _ROWS_TO_COMPARE):
            table.append({self._states[e.label] - 1: e.text for e in record.elements if e.label is not None})
        return orders(table, len(self.columns))

    @cached_property
    def repeat_rates(self) -> np.ndarray:
        """For each column, 1 or 0 if declared; else the share of its labelled sites that repeat it."""
        used: Counter[str | None] = Counter()
        repeated: Counter[str | None] = Counter()
        for records in self.sites.values():
            counts = [Counter(element.label for element in record.elements) for record in records]
            used.update({label for count in counts for label in count})
            repeated.update({label for count in counts for label, n in count.items() if n > 1})
        return np.array(
            [
                repeated[c.name] / (used[c.name] + 1) if c.repeats is None else float(c.repeats)
                for c in self.columns
            ]
        )
