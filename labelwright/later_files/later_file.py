"""The two passes over a later file's rows: to compare them, and to arrange them as they are stored."""

import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from labelwright.later_files.comparing import Comparing, Earlier, Outcome
from labelwright.later_files.drift import Drift, drifts
from labelwright.later_files.sketches import MOST_ROWS, sketch
from labelwright.later_files.sources import Match
from labelwright.later_files.types import Fields, Mode
from labelwright.values.rules import Rules


class LaterFile:
    """For the rows of one source."""

    def __init__(self, match: Match, earlier: Earlier, mode: Mode, key: Sequence[str]) -> None:
        self.match, self.earlier, self.mode, self.key = match, earlier, mode, list(key)
        self._kind, self.names = match.kind, match.following.names()
        used = [each.own for each in match.following.columns if each.known or each.own.filled]
        #: In the file's order: the header of each, by its name in the source.
        self.columns = {self.names[each.name]: "".join(each.headers) for each in used}
        keeps = self._kind.has_choices or not match.may_be_renamed
        self._comparing = Comparing(earlier, self.columns, mode, key, keeps=keeps)
        self._sample: list[Fields] = []
        self._random, self._added, self._arranged = random.Random(0), 0, 0

    def add(self, rows: Sequence[Any]) -> None:
        """The file's next rows, as they were read."""
        headers = self._kind.columns(rows)
        if later := [name for name in headers if name not in self.names]:  # Its first rows did not have them.
            self.names |= self.match.following.names_besides(later, self.names.values())
        rows = [self._kind.arranged(row, self.names, {}) for row in rows]
        fields, known = self._kind.fields(rows), self.earlier.known(rows)
        filled = set[str]().union(*fields)
        self.columns |= {
            self.names[name]: header for name, header in headers.items() if self.names[name] in filled
        }
        self._comparing.add(fields, [] if known else list(map(self._kind.identity, rows)), known or [])
        for row in fields:
            self._added += 1
            if len(self._sample) < MOST_ROWS:
                self._sample.append(row)
            elif (place := self._random.randrange(self._added)) < MOST_ROWS:
                self._sample[place] = row

    @cached_property
    def outcome(self) -> Outcome:
        """Once all its rows are added."""
        return self._comparing.outcome()

    def stored_columns(self) -> dict[str, str]:
        """With those whose cells its rows keep."""
        kept = set[str]().union(*self.outcome.kept.values())
        return self.columns | dict.fromkeys(sorted(kept - self.columns.keys()), "")

    def drifts(self, rules: Mapping[str, Rules]) -> list[Drift]:
        now = sketch(dict.fromkeys(self.columns, ()), self._sample, rules)
        return drifts(self.match.known.sketches, now, self.match.known.titles)

    def fields(self, row: Any) -> Fields:
        return self._kind.fields([self._kind.arranged(row, self.names, {})])[0]

    def arrange(self, row: Any) -> Any:
        """Call it for each row again, in order."""
        self._arranged += 1
        return self._kind.arranged(row, self.names, self.outcome.kept.get(self._arranged - 1, {}))
