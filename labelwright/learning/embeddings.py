"""Vectors for words and short texts from all-MiniLM-L6-v2 (Wang et al. 2020; Reimers and Gurevych 2019).

The model is a six-layer BERT encoder, small enough to run in numpy.
"""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from labelwright.learning.pretrained import Pretrained, fetch
from labelwright.progress import Progress, silent

Vectors = NDArray[np.float32]

MINILM = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
)
DIMENSIONS = 384

_LAYERS = 6
_HEADS = 12
_START, _END = 101, 102  # [CLS] and [SEP]
_MOST_PIECES = 256  # The model was trained on no longer texts.
_CHARACTERS_A_PIECE = 16  # Generous; it only keeps a huge text from being split up whole.
_PIECES_A_BATCH = 1024
_TABLE = "embeddings.word_embeddings.weight"


class Embedder:
    """Safe to share between threads. Rows have length 1, so a dot product is a cosine."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._file = safe_open(weights, "np")
        self._table: Vectors = self._file.get_tensor(_TABLE)

    def words(self, words: Sequence[str]) -> Vectors:
        """(len(words), 384): the mean input embedding of each word's pieces. Runs no layer, so it is fast.

        Case and accents are ignored. A word with no piece, such as "", gets zeros.
        """
        pieces = self._pieces(words, _MOST_PIECES)
        ends = np.cumsum([0, *map(len, pieces)])
        flat = np.fromiter((piece for word in pieces for piece in word), np.int32, ends[-1])
        counts = sparse.csr_array(
            (np.ones(len(flat), np.float32), flat, ends), (len(words), len(self._table))
        )
        return _unit_rows(counts @ self._table)

    def sentences(self, texts: Sequence[str], *, most_pieces: int = 64) -> Vectors:
        """(len(texts), 384): the sentence vector of each text's first `most_pieces` word pieces."""
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        pieces = self._pieces(list(distinct), min(most_pieces, _MOST_PIECES - 2))
        vectors = np.zeros((len(distinct), DIMENSIONS), np.float32)
        for rows in _batches(pieces):
            vectors[rows] = self._encode([[_START, *pieces[row], _END] for row in rows])
        return _unit_rows(vectors)[[distinct[text] for text in texts]]

    def _pieces(self, texts: Sequence[str], most: int) -> list[list[int]]:
        # The tokenizer refuses lone surrogates.
        cut = [text[: most * _CHARACTERS_A_PIECE].encode(errors="replace").decode() for text in texts]
        encodings = self._tokenizer.encode_batch(
            cut, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return [encoding.ids[:most] for encoding in encodings]

    @cached_property
    def _weights(self) -> Mapping[str, Vectors]:
        return {name: self._file.get_tensor(name) for name in set(self._file.keys()) - {_TABLE}}

    def _encode(self, texts: list[list[int]]) -> Vectors:
        """Texts lie end to end in one matrix, so nothing is padded. They come sorted by length."""
        lengths = np.array([len(text) for text in texts])
        states = self._table[np.concatenate(texts)]
        places = np.concatenate([np.arange(length) for length in lengths])
        states += self._weights["embeddings.position_embeddings.weight"][places]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._layer_norm("embeddings", states)
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            states += self._dense(f"{layer}.attention.output.dense", self._attend(layer, states, lengths))
            states = self._layer_norm(f"{layer}.attention.output", states)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states += self._dense(f"{layer}.output.dense", inner)
            states = self._layer_norm(f"{layer}.output", states)
        return np.add.reduceat(states, np.cumsum(lengths) - lengths)

    def _attend(self, layer: str, states: Vectors, lengths: NDArray) -> Vectors:
        parts = [self._dense(f"{layer}.attention.self.{part}", states) for part in ("query", "key", "value")]
        width = DIMENSIONS // _HEADS
        attended, first = np.empty_like(states), 0
        for length, count in zip(*np.unique(lengths, return_counts=True), strict=True):
            rows = slice(first, first := first + length * count)
            query, key, value = (p[rows].reshape(count, length, _HEADS, width).swapaxes(1, 2) for p in parts)
            scores = query @ key.swapaxes(2, 3) * width**-0.5
            shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
            shares /= shares.sum(axis=-1, keepdims=True)
            attended[rows] = (shares @ value).swapaxes(1, 2).reshape(-1, DIMENSIONS)
        return attended

    def _dense(self, name: str, states: Vectors) -> Vectors:
        result = states @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _layer_norm(self, name: str, states: Vectors) -> Vectors:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.einsum("ij,ij->i", states, states) / DIMENSIONS + 1e-12)[:, None]
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


def _batches(pieces: list[list[int]]) -> list[list[int]]:
    """The numbers of the texts, shortest first, in batches small enough to stay in the processor's cache."""
    batches: dict[int, list[int]] = defaultdict(list)
    total = 0
    for row in sorted(range(len(pieces)), key=lambda row: len(pieces[row])):
        batches[total // _PIECES_A_BATCH].append(row)
        total += len(pieces[row]) + 2
    return list(batches.values())


def _gelu(values: Vectors) -> Vectors:
    """The tanh form: within 0.001 of the exact one, and many times faster than scipy's erf."""
    gate = values * values
    gate *= 0.0356774081
    gate += 0.7978845608
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= values
    gate *= 0.5
    return gate


def _unit_rows(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors


_loading = threading.Lock()
_loaded: dict[tuple[Path, Path], Embedder] = {}


def load(progress: Progress = silent) -> Embedder:
    """The process's one embedder, downloaded (90 MB) on first use. Raises ModelUnavailable."""
    with _loading:
        paths = fetch(MINILM, progress)
        files = paths["tokenizer.json"], paths["model.safetensors"]
        if files not in _loaded:
            _loaded[files] = Embedder(*files)
        return _loaded[files]
