"""Indexes the Wikipedia corpus, beside a bare loop that feeds the same lines to SQLite's FTS5."""

import os
import sys
import tempfile

from measure import run, shared

_OURS = """
import functools, sys
from labeling.engine.counts.indexing import CorpusFile, build_index
index = build_index([CorpusFile(path, functools.partial(open, path, "rb")) for path in sys.argv[1:]])
print(f"{index.passages:,} passages, {index.path.stat().st_size / 1e6:.0f} MB on disk", file=sys.stderr)
"""
_PEER = """
import gzip, json, os, sqlite3, sys
with sqlite3.connect(os.path.join(os.environ["LABELWRIGHT_HOME"], "peer.sqlite3")) as db:
    db.execute("CREATE VIRTUAL TABLE documents USING fts5(title, text)")
    for path in sys.argv[1:]:
        db.executemany("INSERT INTO documents VALUES (:title, :text)", map(json.loads, gzip.open(path)))
"""


def main() -> None:
    files = sorted(shared("data/corpus").glob("*.jsonl.gz"))
    with tempfile.TemporaryDirectory() as home:
        os.environ["LABELWRIGHT_HOME"] = home
        for name, program in (("Labelwright", _OURS), ("Once it is built", _OURS), ("Bare FTS5", _PEER)):
            print(f"{name}: {run([sys.executable, '-c', program, *files])}", flush=True)


if __name__ == "__main__":
    main()
