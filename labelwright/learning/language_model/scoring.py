"""Scores many phrases at once: whatever they begin with in common is read only once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labelwright.learning.language_model.network import KVCache, Network

_BATCH = 256
_STATES_AT_ONCE = 192


@dataclass(frozen=True)
class Prefix:
    """Text that was read once and can begin many scorers."""

    tokens: Sequence[int]
    cache: KVCache


@dataclass(eq=False)
class _Node:
    token: int
    position: int
    parent: "_Node | None"
    children: dict[int, "_Node"] = field(default_factory=dict)
    slot: int = -1
    """Its place in the KV cache, once it has been read."""
    state: np.ndarray | None = None
    log_probability: float | None = None


class Scorer:
    """A tree of all the text read so far, in which each token attends to its ancestors only.

    It belongs to one thread, and grows by about 80 kB a token until it is dropped.
    """

    def __init__(
        self, network: Network, tokenizer: Any, start: int, heartbeat: Callable[[], None] = lambda: None
    ) -> None:
        self._network, self._tokenizer, self._heartbeat = network, tokenizer, heartbeat
        self._root = _Node(start, 0, None)
        self._caches: list[KVCache] = []
        self._read_nodes: list[_Node] = []

    def score(self, phrases: Iterable[tuple[str, str]]) -> np.ndarray:
        """The log-probability of the second text of each pair after the first."""
        endings = []
        for before, ending in phrases:
            node = self._grow(self._root, before)
            endings.append([node := self._child(node, token) for token in self.encode(ending)])
        wanted = [node for ending in endings for node in ending if node.log_probability is None]
        parents = list(dict.fromkeys(node.parent for node in wanted if node.parent))
        self._read(parents)
        for start in range(0, len(parents), _STATES_AT_ONCE):
            self._predict(parents[start : start + _STATES_AT_ONCE])
        return np.array([sum(node.log_probability or 0.0 for node in ending) for ending in endings])

    def next_tokens(self, texts: Sequence[str]) -> np.ndarray:
        """The log-probability of every token after each text: (texts, vocabulary)."""
        nodes = [self._grow(self._root, text) for text in texts]
        self._read(nodes)
        return self._predict(nodes)

    def encode(self, text: str) -> list[int]:
        return self._tokenizer(text)

    def export(self, text: str) -> Prefix:
        """Reads `text`, which must be the first that this scorer sees."""
        self._read([self._grow(self._root, text)])
        keys = np.concatenate([cache.keys for cache in self._caches], axis=2)
        values = np.concatenate([cache.values for cache in self._caches], axis=2)
        return Prefix([node.token for node in self._read_nodes], KVCache(keys, values))

    def resume(self, prefix: Prefix) -> None:
        """Takes over an exported prefix. Nothing can be scored inside it, or right after it."""
        nodes = [self._root]
        for token in prefix.tokens[1:]:
            nodes.append(self._child(nodes[-1], token))
        self._extend_cache(nodes, prefix.cache)

    def _grow(self, node: _Node, text: str) -> _Node:
        for token in self.encode(text):
            node = self._child(node, token)
        return node

    @staticmethod
    def _child(node: _Node, token: int) -> _Node:
        if token not in node.children:
            node.children[token] = _Node(token, node.position + 1, node)
        return node.children[token]

    def _read(self, targets: Iterable[_Node]) -> None:
        unread: dict[_Node, None] = {}
        for target in targets:
            path = []
            node: _Node | None = target
            while node and node.slot < 0 and node not in unread:
                path.append(node)
                node = node.parent
            unread |= dict.fromkeys(reversed(path))
        nodes = list(unread)
        batches = -(-len(nodes) // _BATCH)
        for n in range(batches):
            self._heartbeat()
            self._read_batch(nodes[n * len(nodes) // batches : (n + 1) * len(nodes) // batches])

    def _read_batch(self, nodes: list[_Node]) -> None:
        known = len(self._read_nodes)
        row_of = {node: row for row, node in enumerate(nodes)}
        visible = np.zeros((len(nodes), known + len(nodes)), bool)
        for row, node in enumerate(nodes):
            ancestor = node.parent
            if ancestor in row_of:
                visible[row] = visible[row_of[ancestor]]
            else:
                while ancestor:
                    visible[row, ancestor.slot] = True
                    ancestor = ancestor.parent
            visible[row, known + row] = True
        past, needed = self._needed(np.asarray(visible.any(axis=0)))
        tokens, positions = [node.token for node in nodes], [node.position for node in nodes]
        states, cache = self._network.forward(tokens, positions, visible[:, needed], past)
        for node, state in zip(nodes, states, strict=True):
            node.state = state
        self._extend_cache(nodes, cache)

    def _needed(self, seen: np.ndarray) -> tuple[list[KVCache], np.ndarray]:
        """Only what some token of the batch attends to, so that a large tree stays cheap."""
        past, start = [], 0
        for cache in self._caches:
            slots = np.flatnonzero(seen[start : start + len(cache)])
            if len(slots) == len(cache):
                past.append(cache)
            elif len(slots):
                past.append(KVCache(cache.keys[:, :, slots], cache.values[:, :, slots]))
            start += len(cache)
        return past, np.flatnonzero(seen)

    def _extend_cache(self, nodes: list[_Node], cache: KVCache) -> None:
        for slot, node in enumerate(nodes, len(self._read_nodes)):
            node.slot = slot
        self._read_nodes += nodes
        self._caches.append(cache)

    def _predict(self, nodes: Sequence[_Node]) -> np.ndarray:
        rows = self._network.log_probabilities(np.array([node.state for node in nodes]))
        for node, row in zip(nodes, rows, strict=True):
            for token, child in node.children.items():
                child.log_probability = float(row[token])
        return rows
