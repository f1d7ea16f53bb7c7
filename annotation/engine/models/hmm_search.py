"""Forward-backward for the flattened HMM, over only the states that can emit each token.

A state emits one kind of token, so a step needs just one block of the transitions: that from the kind of the
token before to its own. Tokens are laid out by time and then by that pair of kinds.
"""

from collections import defaultdict

import numpy as np

from annotation.engine.models.batches import in_cache
from annotation.engine.text.words import KINDS
from labelwright.learning.chain import Chains, Transitions, normalise

_PAIRS = len(KINDS) ** 2


class Search:
    def __init__(self, state_kinds: np.ndarray, transitions: Transitions, groups: np.ndarray) -> None:
        """`groups` is (states, groups) of 0 and 1: marginals are summed within each group."""
        # A kind that no tagged token had may come from any state.
        members = [np.flatnonzero(state_kinds == kind) for kind in range(len(KINDS))]
        members = [own if len(own) else np.arange(len(state_kinds)) for own in members]
        width = max(map(len, members))
        #: (kinds, width) each kind's states. They are repeated to fill the row, where `is_state` is false.
        self.states = np.array([np.resize(own, width) for own in members])
        self.is_state = np.arange(width) < np.array([len(own) for own in members])[:, None]
        self._start, self._end = np.exp(transitions.start)[self.states], np.exp(transitions.end)[self.states]
        step = np.exp(transitions.step)
        self._steps = [step[np.ix_(before, after)] for after in members for before in members]
        self._back_steps = [np.ascontiguousarray(block.T) for block in self._steps]
        self._groups = [groups[own].astype(np.float32) for own in members]
        self._ones = np.ones((width, 1), np.float32)

    def marginals(
        self, table: np.ndarray, words: np.ndarray, kinds: np.ndarray, chains: Chains
    ) -> np.ndarray:
        """(tokens, groups). `table` is (words, width), and each token has a word and a kind."""
        codes = chains.times * _PAIRS + kinds * len(KINDS) + np.roll(kinds, 1)
        # A stable sort of small integers is a radix sort.
        tokens = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
        rows = np.empty_like(tokens)
        rows[tokens] = np.arange(len(tokens))
        earlier, steps = rows[tokens - 1], _blocks_by_time(codes)

        beliefs = table.take(words[tokens], axis=0)
        beliefs[rows[chains.lasts]] *= self._end[kinds[chains.lasts]]
        first = slice(len(chains.firsts))
        beliefs[first] *= self._start[kinds[tokens[first]]]
        normalise(beliefs[first], self._ones)
        expected = np.ones_like(beliefs)
        for now, blocks in steps:
            before, after, own = beliefs.take(earlier[now], axis=0), expected[now], beliefs[now]
            for pair, block in blocks:
                _multiply(before[block], self._steps[pair], after[block])
            own *= after
            normalise(own, self._ones)
        for now, blocks in reversed(steps):
            before, after = expected[now], beliefs[now] / expected[now]
            for pair, block in blocks:
                _multiply(after[block], self._back_steps[pair], before[block])
            before *= beliefs.take(earlier[now], axis=0)
            beliefs[earlier[now]] = before

        sums = np.empty((len(tokens), self._groups[0].shape[1]), np.float32)
        for kind, groups in enumerate(self._groups):
            of_kind = np.flatnonzero(kinds == kind)
            for some in (of_kind[part] for part in in_cache(len(of_kind), table.shape[1])):
                sums[some] = beliefs.take(rows[some], axis=0)[:, : len(groups)] @ groups
        return sums


def _multiply(rows: np.ndarray, block: np.ndarray, out: np.ndarray) -> None:
    """Leaves out the columns that only fill the rows."""
    np.matmul(rows[:, : block.shape[0]], block, out[:, : block.shape[1]])


def _blocks_by_time(codes: np.ndarray) -> list[tuple[slice, list[tuple[int, slice]]]]:
    """For each time after the first: its rows, and within them those of each pair of kinds."""
    counts = np.bincount(codes, minlength=(codes.max() // _PAIRS + 1) * _PAIRS).reshape(-1, _PAIRS)
    ends, origins = counts.cumsum(axis=1), np.cumsum([0, *counts.sum(axis=1).tolist()]).tolist()
    filled, blocks = np.nonzero(counts), defaultdict(list)
    columns = (*filled, (ends - counts)[filled], ends[filled])
    for time, pair, start, end in zip(*(column.tolist() for column in columns), strict=True):
        blocks[time].append((pair, slice(start, end)))
    return [(slice(origins[time], origins[time + 1]), blocks[time]) for time in range(1, len(counts))]
