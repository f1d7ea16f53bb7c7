"""The forward pass of a Llama-style decoder, over tokens that form a tree rather than a line."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

_FEW_STATES = 64
_MOST_THREADS = 8
_SMALL_SHARDS = 32


@dataclass(frozen=True)
class _Shard:
    """A share of a layer, whose output is added to the other shares'.

    Matrices are (outputs, inputs), with the gain of the norm before them multiplied in.
    """

    in_proj: np.ndarray
    out_proj: np.ndarray


@dataclass(frozen=True)
class KVCache:
    """The keys and values of tokens already read: (layers, key heads, tokens, head size) each."""

    keys: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return self.keys.shape[2]


class Network:
    """Holds only weights, so threads may share it.

    It spreads each layer over threads of its own. Those of BLAS spin while they wait for each other, which
    makes them many times slower as soon as another process wants a core.
    """

    def __init__(self, config: Path, weights: Path, *, resident: bool = True) -> None:
        """Unless it is `resident`, each pass reads the layers from the file: slower, and far smaller."""
        settings = json.loads(config.read_text("utf-8"))
        self._key_heads = settings["num_key_value_heads"]
        self._head_size = settings["hidden_size"] // settings["num_attention_heads"]
        self._epsilon = settings["rms_norm_eps"]
        self._frequencies = settings["rope_theta"] ** -(np.arange(0, self._head_size, 2) / self._head_size)
        self._blas = ThreadpoolController().select(user_api="blas")
        threads = min([_MOST_THREADS, *(library["num_threads"] for library in self._blas.info())])
        self._pool = ThreadPoolExecutor(threads)
        self._read, self._threads = _tensor_reader(weights), threads
        self._embeddings = _widened(self._read("embed_tokens")) if resident else self._read("embed_tokens")
        self._vocabulary_shards = np.array_split(self._embeddings, threads if resident else _SMALL_SHARDS)
        self._final_gain = _widened(self._read("norm"))
        self._depth = settings["num_hidden_layers"]
        self._layers = list(self._read_layers()) if resident else []

    def _read_layers(self) -> Iterator[tuple[list[_Shard], list[_Shard]]]:
        for name in (f"layers.{n}" for n in range(self._depth)):
            yield (
                _attention_shards(self._read, name, self._key_heads),
                _feed_forward_shards(self._read, name, self._threads),
            )

    def empty_cache(self, tokens: int = 0) -> KVCache:
        shape = (self._depth, self._key_heads, tokens, self._head_size)
        return KVCache(np.empty(shape, np.float32), np.empty(shape, np.float32))

    def forward(
        self, tokens: Sequence[int], positions: Sequence[int], visible: np.ndarray, past: Sequence[KVCache]
    ) -> tuple[np.ndarray, KVCache]:
        """The final states, (tokens, width), and the KV cache of these tokens alone.

        `visible` is (tokens, past tokens + tokens): what each token may attend to.
        """
        angles = np.outer(positions, self._frequencies)
        rotation = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        mask = np.where(visible, np.float32(0), np.float32(-np.inf))
        cache = self.empty_cache(len(tokens))

        def attend(layer: int, inputs: np.ndarray, head: int, shard: _Shard) -> np.ndarray:
            heads = _apply(shard.in_proj, inputs).reshape(len(tokens), -1, self._head_size).transpose(1, 0, 2)
            rotated = _rope(heads[:-1], *rotation)
            cache.keys[layer, head], cache.values[layer, head] = rotated[-1], heads[-1]
            keys = np.concatenate([each.keys[layer, head] for each in (*past, cache)])
            values = np.concatenate([each.values[layer, head] for each in (*past, cache)])
            return _apply(shard.out_proj, _attention(rotated[:-1], keys, values, mask))

        states = _widened(self._embeddings[list(tokens)])
        with self._blas.limit(limits=1):
            for layer, (heads, slices) in enumerate(self._layers or self._read_layers()):
                attending = partial(attend, layer, self._rms_norm(states))
                _add(states, self._pool.map(attending, range(len(heads)), heads))
                _add(states, self._pool.map(partial(_feed_forward, self._rms_norm(states)), slices))
        return self._rms_norm(states) * self._final_gain, cache

    def log_probabilities(self, states: np.ndarray) -> np.ndarray:
        """Of every next token after each state: (states, vocabulary)."""
        with self._blas.limit(limits=1):
            parts = list(self._pool.map(lambda own: _apply(_widened(own), states), self._vocabulary_shards))
        logits = np.ascontiguousarray(np.hstack(parts))
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits

    def _rms_norm(self, states: np.ndarray) -> np.ndarray:
        squares = np.einsum("ij,ij->i", states, states)[:, None]
        return states / np.sqrt(squares / states.shape[1] + self._epsilon)


def _add(states: np.ndarray, outputs: Iterable[np.ndarray]) -> None:
    for output in outputs:
        states += output


def _apply(matrix: np.ndarray, states: np.ndarray) -> np.ndarray:
    """OpenBLAS is faster with the few states on the right, and with the many on the left."""
    return (matrix @ states.T).T if len(states) < _FEW_STATES else states @ matrix.T


def _feed_forward(states: np.ndarray, shard: _Shard) -> np.ndarray:
    gate, up = np.split(_apply(shard.in_proj, states), 2, axis=1)
    up *= gate
    with np.errstate(over="ignore"):
        np.exp(np.negative(gate, out=gate), out=gate)
    gate += 1
    up /= gate
    return _apply(shard.out_proj, up)


def _rope(heads: np.ndarray, cos: np.ndarray, sin: np.ndarray) -> np.ndarray:
    first, second = np.split(heads, 2, axis=-1)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


def _attention(queries: np.ndarray, keys: np.ndarray, values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For the query heads that share one key head."""
    heads, tokens, size = queries.shape
    scores = ((queries * size**-0.5).reshape(-1, size) @ keys.T).reshape(heads, *mask.shape)
    scores += mask
    scores -= scores.max(axis=-1, keepdims=True)
    weights = np.exp(scores, out=scores).reshape(heads * tokens, -1)
    attended = weights @ values / weights.sum(axis=-1, keepdims=True)
    return attended.reshape(heads, tokens, size).transpose(1, 0, 2).reshape(tokens, -1)


def _attention_shards(read: Callable[[str], np.ndarray], layer: str, key_heads: int) -> list[_Shard]:
    in_proj = [read(f"{layer}.self_attn.{kind}_proj") for kind in "qkv"]
    return _shards(read(f"{layer}.input_layernorm"), in_proj, read(f"{layer}.self_attn.o_proj"), key_heads)


def _feed_forward_shards(read: Callable[[str], np.ndarray], layer: str, count: int) -> list[_Shard]:
    in_proj = [read(f"{layer}.mlp.{kind}_proj") for kind in ("gate", "up")]
    return _shards(read(f"{layer}.post_attention_layernorm"), in_proj, read(f"{layer}.mlp.down_proj"), count)


def _shards(
    gain: np.ndarray, in_proj: Sequence[np.ndarray], out_proj: np.ndarray, count: int
) -> list[_Shard]:
    """Each stacks its share of the rows of every input projection."""
    shares = zip(*(np.array_split(matrix, count) for matrix in in_proj), strict=True)
    shards = [
        _Shard(_widened(np.concatenate(rows)), _widened(columns))
        for rows, columns in zip(shares, np.array_split(out_proj, count, axis=1), strict=True)
    ]
    for shard in shards:
        np.multiply(shard.in_proj, _widened(gain), out=shard.in_proj)
    return shards


def _widened(halves: np.ndarray) -> np.ndarray:
    """As float32, of which a bfloat16 is the upper half."""
    if halves.dtype == np.float32:
        return halves
    wide = halves.astype(np.uint32, order="C")
    wide <<= 16
    return wide.view(np.float32)


def _tensor_reader(path: Path) -> Callable[[str], np.ndarray]:
    """Reads the bits of a safetensors file of bfloat16, which that library's numpy side cannot."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))

    def read(name: str) -> np.ndarray:
        entry = header[f"model.{name}.weight"]
        start, end = entry["data_offsets"]
        halves = np.fromfile(path, "<u2", (end - start) // 2, offset=8 + header_size + start)
        return halves.reshape(entry["shape"])

    return read
