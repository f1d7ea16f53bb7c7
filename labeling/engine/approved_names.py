"""Recognises columns that are like ones a person has approved before."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labeling.engine import fingerprints
from labeling.engine.fingerprints import Fingerprint
from labeling.engine.sampling import Sample
from labelwright.translation import gettext as _

_ALIKE = 0.3
_SAME_CONTENT = 0.4
_SOME_CONTENT = 0.25
_CLEAR_LEAD = 0.02
_CONTAINED = 0.6


@dataclass(frozen=True)
class ApprovedName:
    label: str
    """Empty for a column that was ignored, which is part of its table's layout all the same."""
    fingerprint: Fingerprint
    table: str
    """Any key that the columns of one table share."""
    place: str = ""
    """Where it was approved, for the reason shown: 'sales.csv in the project Shop'."""
    is_from_elsewhere: bool = False
    """Whether that is another project, whose words may not be this one's."""


@dataclass(frozen=True)
class Match:
    approved: ApprovedName
    similarity: float
    same_layout: bool
    """The table as a whole is like the earlier one."""
    sure: bool
    """No column with another name fits about as well."""

    @property
    def reason(self) -> str:
        place = self.approved.place or _("an earlier table")
        if self.same_layout:
            reason = _("This table is laid out like %(place)s, where such a column was given this name.")
        else:
            reason = _("Shares its values with a column that was approved with this name in %(place)s.")
        return reason % {"place": place}


def recognise(sample: Sample, approved_names: Sequence[ApprovedName]) -> dict[int, Match]:
    """By column index. Among equally good matches the earlier in `approved_names` wins."""
    tables: dict[str, list[ApprovedName]] = defaultdict(list)
    for item in approved_names:
        if fingerprints.usable(item.fingerprint):
            tables[item.table].append(item)
    if not tables:
        return {}
    prints = {c: fingerprints.fingerprint(sample, c) for c in range(sample.width) if sample.values[c]}
    best: dict[int, Match] = {}
    for earlier in tables.values() if prints else ():
        for column, found in _match_table(prints, earlier).items():
            if column not in best or _merit(found) > _merit(best[column]) + 0.1:
                best[column] = found
    return {column: found for column, found in best.items() if found.approved.label}


def _merit(found: Match) -> float:
    return found.same_layout + found.similarity


def _match_table(prints: dict[int, Fingerprint], earlier: list[ApprovedName]) -> dict[int, Match]:
    from scipy.optimize import linear_sum_assignment

    columns = list(prints)
    form, content = (
        np.array([[measure(prints[c], item.fingerprint) for item in earlier] for c in columns])
        for measure in (fingerprints.shared_form, fingerprints.shared_content)
    )
    similarity = 0.6 * form + 0.4 * content
    # Columns that nothing else tells apart keep their order.
    shift = np.abs(np.subtract.outer(columns, [item.fingerprint["position"] for item in earlier]))
    matching = zip(
        *linear_sum_assignment(similarity - 1e-3 * (shift / (shift.max() + 1)) ** 2, maximize=True),
        strict=True,
    )
    pairs = [(i, j) for i, j in matching if similarity[i, j] >= _ALIKE]
    worded = [content[i, j] for i, j in pairs if prints[columns[i]]["words"]]
    layout = _same_layout([form[pair] for pair in pairs], worded, max(len(columns), len(earlier)))
    found = {}
    for i, j in pairs:
        own = prints[columns[i]]
        telling = _has_telling_values(own) and content[i, j] >= _SAME_CONTENT
        telling = telling or _refers_to(own, earlier[j].fingerprint)
        if layout or telling:
            # Yes and no, or any other pair of values, could be the answers to another question.
            sure = (layout or len(own["values"]) > 2) and _unrivalled(similarity, pairs, earlier, i, j)
            found[columns[i]] = Match(earlier[j], float(similarity[i, j]), layout, sure)
    return found


def _has_telling_values(print_: Fingerprint) -> bool:
    return bool(print_["words"] and not print_["sizes"])


def _refers_to(one: Fingerprint, other: Fingerprint) -> bool:
    """As a customer's id does in a table of orders. Short numbers are in any two columns by chance."""
    is_id = max(one["variety"], other["variety"]) > 0.95 and min(one["length"], other["length"]) >= 4
    are_years = bool(one["sizes"]) and one["length"] == 4 and abs(one["sizes"][1] - math.asinh(1950)) < 0.1
    are_dates = not one["sizes"] and not one["words"]
    return is_id and not are_years and not are_dates and fingerprints.contained(one, other) >= _CONTAINED


def _same_layout(forms: list[float], worded_contents: list[float], width: int) -> bool:
    """Names, years and amounts look alike in any table, so a similarity of form alone must be close."""
    if len(forms) < max(2, 0.75 * width):
        return False
    if max(worded_contents, default=0) >= _SOME_CONTENT:
        return bool(np.mean(forms) >= 0.7)
    return len(forms) == width >= 4 and bool(np.mean(forms) >= 0.92)


def _unrivalled(
    similarity: np.ndarray, pairs: list[tuple[int, int]], earlier: list[ApprovedName], i: int, j: int
) -> bool:
    """Whether giving column i any other of the earlier names would make the match clearly worse."""
    holder = {other_j: other_i for other_i, other_j in pairs}
    for rival, item in enumerate(earlier):
        if item.label != earlier[j].label:
            loss = similarity[i, j] - similarity[i, rival]
            if rival in holder:
                loss += similarity[holder[rival], rival] - similarity[holder[rival], j]
            if loss < _CLEAR_LEAD:
                return False
    return True
