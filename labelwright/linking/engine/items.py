"""Lays people's decisions over a run's joins, so that a decision shows at once."""

from collections.abc import Mapping

import numpy as np

from labelwright.linking.engine.groups import Groups

#: Pairs of rows, in an array that can be stored as it is.
PAIRS = np.dtype([("row", "<i8"), ("other", "<i8"), ("chance", "<f4")])

Decided = Mapping[tuple[int, int], bool]


class Items:
    """Rows are numbered from 0."""

    def __init__(self, rows: int, joins: np.ndarray, doubtful: np.ndarray, decided: Decided) -> None:
        same = np.array([(*pair, 2) for pair, is_same in decided.items() if is_same], PAIRS)
        different = [pair for pair, is_same in decided.items() if not is_same]
        #: For each row, the first row of its item.
        self.firsts = _grouped(rows, np.concatenate([same, joins]), different)
        #: The doubtful pairs that the decisions leave open, likeliest first.
        self.open = self._open(doubtful, _grouped(rows, same, []), different)

    def _open(
        self, doubtful: np.ndarray, by_people: np.ndarray, different: list[tuple[int, int]]
    ) -> np.ndarray:
        rows, others = doubtful["row"], doubtful["other"]
        apart = np.array(different, np.int64).reshape(-1, 2).T
        between = _packed(self.firsts[rows], self.firsts[others])
        is_settled = (by_people[rows] == by_people[others]) | np.isin(between, _packed(*self.firsts[apart]))
        found = doubtful[~is_settled]
        return found[np.argsort(-found["chance"], kind="stable")]


def _packed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(one, other) << 32 | np.maximum(one, other)


def _grouped(rows: int, joins: np.ndarray, different: list[tuple[int, int]]) -> np.ndarray:
    """Where the joins connect two rows that a person set apart, the weakest between them gives way."""
    # Here, since every process imports this module, and few of them need SciPy's time and memory.
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(len(joins)), (joins["row"], joins["other"])), (rows, rows))
    labels = connected_components(graph, directed=False)[1]
    firsts = np.unique(labels, return_index=True)[1][labels]
    broken = [(row, other) for row, other in different if labels[row] == labels[other]]
    if broken:
        members = np.flatnonzero(np.isin(labels, [labels[row] for row, _other in broken]))
        places = {row: place for place, row in enumerate(members.tolist())}
        groups = Groups([{}] * len(places), [0] * len(places), [(places[a], places[b]) for a, b in broken])
        own = joins[np.isin(joins["row"], members)]
        for row, other, _chance in own[np.argsort(-own["chance"], kind="stable")].tolist():
            groups.join(places[row], places[other])
        _roots, starts, inverse = np.unique(groups.all(), return_index=True, return_inverse=True)
        firsts[members] = members[starts[inverse]]
    return firsts
