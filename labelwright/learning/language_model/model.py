"""The known models, loaded once for each process."""

import hashlib
import threading
import zipfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from labelwright import environment
from labelwright.learning.language_model.network import KVCache, Network
from labelwright.learning.language_model.scoring import Prefix, Scorer
from labelwright.learning.pretrained import Pretrained, fetch
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

_TOKENIZER_HASH = "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
MODELS = {
    "smollm2-360m": Pretrained(
        "HuggingFaceTB/SmolLM2-360M",
        "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
        {
            "config.json": "34f7801487078de7e434e19162c497e5cc6ff397080e40e8586627cb68a5168a",
            "tokenizer.json": _TOKENIZER_HASH,
            "model.safetensors": "7aaff6661428bed033abba9522bec81938678642cca3181fe752b6ca9e1e540f",
        },
    ),
    "smollm2-135m": Pretrained(
        "HuggingFaceTB/SmolLM2-135M",
        "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
        {
            "config.json": "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
            "tokenizer.json": _TOKENIZER_HASH,
            "model.safetensors": "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
        },
    ),
}
_START = "<|endoftext|>"
_PREFIX_FORMAT = 1

_loading = threading.Lock()
_loaded: dict[str, "LanguageModel"] = {}


def load(name: str, progress: Progress = silent, *, resident: bool = True) -> "LanguageModel":
    """Raises ModelUnavailable. Only the last model asked for is kept, to bound the memory.

    A caller with few passes to make can do without a `resident` one, whose layers are all in memory.
    """
    while not _loading.acquire(timeout=1):
        progress(_("Waiting for the language model"))
    try:
        if name not in _loaded or (resident and not _loaded[name].is_resident):
            files = fetch(MODELS[name], progress)
            progress(_("Loading %(model)s") % {"model": MODELS[name].name})
            _loaded.clear()
            _loaded[name] = LanguageModel(MODELS[name], files, resident)
        return _loaded[name]
    finally:
        _loading.release()


class LanguageModel:
    """Threads may share it; each takes a `scorer` of its own."""

    def __init__(self, pretrained: Pretrained, files: dict[str, Path], is_resident: bool) -> None:
        from tokenizers import Tokenizer

        self.name, self.is_resident = pretrained.name, is_resident
        self._revision = pretrained.revision
        self._network = Network(files["config.json"], files["model.safetensors"], resident=is_resident)
        self._tokenizer = Tokenizer.from_file(files["tokenizer.json"]).compile()
        self._start = self._tokenizer.encode(_START).ids[0]
        self._prefixes: dict[str, Prefix] = {}
        self.encode = lru_cache(maxsize=4096)(self._encode)

    def scorer(self, prefix: str = "", heartbeat: Callable[[], None] = lambda: None) -> Scorer:
        """`prefix` is fixed text, such as worked examples, whose KV cache is kept on disk for next time.

        `heartbeat` is called before each pass of the network, and may raise to stop it.
        """
        scorer = Scorer(self._network, self.encode, self._start, heartbeat)
        if prefix:
            if prefix not in self._prefixes:
                self._prefixes[prefix] = self._stored_prefix(prefix, heartbeat)
            scorer.resume(self._prefixes[prefix])
        return scorer

    def decode(self, token: int) -> str:
        return self._tokenizer.decode([token])

    def _encode(self, text: str) -> list[int]:
        # A cell that spells a control token, such as the end of a text, must stay plain text.
        plain = text.encode("utf-8", "replace").decode()
        return list(self._tokenizer.encode(plain, encode_special_tokens=True).ids)

    def _stored_prefix(self, text: str, heartbeat: Callable[[], None]) -> Prefix:
        digest = hashlib.sha256(f"{_PREFIX_FORMAT} {self._revision} {text}".encode()).hexdigest()
        path = environment.cache_folder() / f"prefix-{digest[:20]}.npz"
        with FileLock(path.with_suffix(".lock")):
            try:
                with np.load(path) as stored:
                    return Prefix(stored["tokens"].tolist(), KVCache(stored["keys"], stored["values"]))
            except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
                prefix = self.scorer(heartbeat=heartbeat).export(text)
                np.savez(path, tokens=prefix.tokens, keys=prefix.cache.keys, values=prefix.cache.values)
                return prefix
