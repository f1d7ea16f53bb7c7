"""The forward pass of a Llama-style decoder, over tokens that form a tree rather than a line."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_FEW_STATES = 64


@dataclass(frozen=True)
class _Layer:
    """Matrices are (outputs, inputs), with the gain of the norm before them multiplied in."""

    attend: np.ndarray
    merge: np.ndarray
    widen: np.ndarray
    narrow: np.ndarray


@dataclass(frozen=True)
class Memory:
    """The keys and values of tokens already read: (layers, key heads, tokens, head size) each."""

    keys: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return self.keys.shape[2]


class Network:
    """Holds only weights, so threads may share it."""

    def __init__(self, config: Path, weights: Path) -> None:
        settings = json.loads(config.read_text("utf-8"))
        self._heads = settings["num_attention_heads"]
        self._key_heads = settings["num_key_value_heads"]
        self._head_size = settings["hidden_size"] // self._heads
        self._epsilon = settings["rms_norm_eps"]
        self._frequencies = settings["rope_theta"] ** -(np.arange(0, self._head_size, 2) / self._head_size)
        read = _tensor_reader(weights)
        self._embeddings = read("embed_tokens")
        self._final_gain = read("norm")
        self._layers = [_read_layer(read, f"layers.{n}.") for n in range(settings["num_hidden_layers"])]

    def blank(self, tokens: int = 0) -> Memory:
        shape = (len(self._layers), self._key_heads, tokens, self._head_size)
        return Memory(np.empty(shape, np.float32), np.empty(shape, np.float32))

    def forward(
        self, tokens: Sequence[int], positions: Sequence[int], visible: np.ndarray, past: Sequence[Memory]
    ) -> tuple[np.ndarray, Memory]:
        """The final states, (tokens, width), and the memory of these tokens alone.

        `visible` is (tokens, past tokens + tokens): what each token may attend to.
        """
        angles = np.outer(positions, self._frequencies)
        turn = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        mask = np.where(visible, np.float32(0), np.float32(-np.inf))
        memory = self.blank(len(tokens))
        states = self._embeddings[list(tokens)]
        for n, layer in enumerate(self._layers):
            mixed = _apply(layer.attend, self._normalised(states))
            heads = mixed.reshape(len(tokens), -1, self._head_size).transpose(1, 0, 2)
            queries, keys, memory.values[n] = np.split(heads, [self._heads, self._heads + self._key_heads])
            memory.keys[n] = _rotated(keys, *turn)
            attended = _attention(
                _rotated(queries, *turn),
                np.concatenate([part.keys[n] for part in (*past, memory)], axis=1),
                np.concatenate([part.values[n] for part in (*past, memory)], axis=1),
                mask,
            )
            states += _apply(layer.merge, attended)
            states += _feed_forward(layer, self._normalised(states))
        return self._normalised(states) * self._final_gain, memory

    def log_probabilities(self, states: np.ndarray) -> np.ndarray:
        """Of every next token after each state: (states, vocabulary)."""
        logits = np.ascontiguousarray(_apply(self._embeddings, states))
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits

    def _normalised(self, states: np.ndarray) -> np.ndarray:
        squares = np.einsum("ij,ij->i", states, states)[:, None]
        return states / np.sqrt(squares / states.shape[1] + self._epsilon)


def _apply(matrix: np.ndarray, states: np.ndarray) -> np.ndarray:
    """OpenBLAS is faster with the few states on the right, and with the many on the left."""
    return (matrix @ states.T).T if len(states) < _FEW_STATES else states @ matrix.T


def _feed_forward(layer: _Layer, states: np.ndarray) -> np.ndarray:
    gate, signal = np.split(_apply(layer.widen, states), 2, axis=1)
    signal *= gate
    with np.errstate(over="ignore"):
        np.exp(np.negative(gate, out=gate), out=gate)
    gate += 1
    signal /= gate
    return _apply(layer.narrow, signal)


def _rotated(heads: np.ndarray, cos: np.ndarray, sin: np.ndarray) -> np.ndarray:
    first, second = np.split(heads, 2, axis=-1)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


def _attention(queries: np.ndarray, keys: np.ndarray, values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    heads, tokens, size = queries.shape
    groups = (queries * size**-0.5).reshape(len(keys), -1, size)
    attended = np.empty_like(groups)
    for n, group in enumerate(groups):  # One key head at a time, so that the scores stay in the cache.
        scores = (group @ keys[n].T).reshape(-1, *mask.shape)
        scores += mask
        scores -= scores.max(axis=-1, keepdims=True)
        shares = np.exp(scores, out=scores).reshape(len(group), -1)
        attended[n] = shares @ values[n] / shares.sum(axis=-1, keepdims=True)
    return attended.reshape(heads, tokens, size).transpose(1, 0, 2).reshape(tokens, -1)


def _read_layer(read: Callable[..., np.ndarray], prefix: str) -> _Layer:
    attend = read(*(f"{prefix}self_attn.{part}_proj" for part in "qkv"))
    attend *= read(f"{prefix}input_layernorm")
    widen = read(f"{prefix}mlp.gate_proj", f"{prefix}mlp.up_proj")
    widen *= read(f"{prefix}post_attention_layernorm")
    return _Layer(attend, read(f"{prefix}self_attn.o_proj"), widen, read(f"{prefix}mlp.down_proj"))


def _tensor_reader(path: Path) -> Callable[..., np.ndarray]:
    """Reads tensors, stacked, from a safetensors file of bfloat16, which that library's numpy side cannot."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))

    def read(*names: str) -> np.ndarray:
        entries = [header[f"model.{name}.weight"] for name in names]
        rows = [entry["shape"][0] for entry in entries]
        bits = np.empty((sum(rows), *entries[0]["shape"][1:]), np.uint32)
        for entry, part in zip(entries, np.split(bits, np.cumsum(rows)[:-1]), strict=True):
            halves = np.fromfile(path, "<u2", part.size, offset=8 + header_size + entry["data_offsets"][0])
            np.left_shift(halves.reshape(part.shape), 16, out=part, dtype=np.uint32)
        return bits.view(np.float32)

    return read
