"""The tables on which naming is measured, put as the yardstick's scorer puts them."""

import csv
import json
import random
import runpy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import shared

from labeling.engine.options import Options
from labeling.engine.sampling import Sample, sample_rows
from labelwright.learning.names import kinds
from labelwright.learning.names.name import Candidate

spellings = runpy.run_path(str(shared("yardstick/score.py")))["spellings"]


@dataclass(frozen=True)
class Case:
    sample: Sample
    accepted: list[list[str] | None]
    """For each column its right names, or None if it is not scored."""
    labels: list[str]
    title: str = ""

    def options(self, model: str) -> Options:
        labels = [Candidate(label) for label in self.labels]
        return Options(model=model, labels=labels, only_labels=bool(labels), about=[self.title])

    def is_right(self, column: int, label: str | None) -> bool:
        return bool(spellings(*self.accepted[column] or ()) & spellings(label))


def folder_of(name: str) -> Path:
    """Our own `exports`, a shared set, or the path of a folder like them."""
    if name == "exports":
        return Path(__file__).with_name(name)
    return Path(name) if "/" in name else shared(f"data/tables/{name}")


def cases(name: str, protocol: str) -> Iterator[Case]:
    """An export keeps its file's name. "classes" takes each column alone, if it is of words."""
    folder = folder_of(name)
    gold = json.loads((folder / "gold.json").read_text("utf-8"))
    more = folder / "synonyms.json"
    synonyms = json.loads(more.read_text("utf-8")) if more.exists() else {}
    vocabulary = (folder / "labels.txt").read_text("utf-8").splitlines()
    for table, names in gold.items():
        with (folder / table).open(encoding="utf-8", newline="") as source:
            rows = list(csv.reader(source))
        others = synonyms.get(table, [None] * len(names))
        accepted = [own and own + (other or []) for own, other in zip(names, others, strict=True)]
        if protocol == "classes":
            for column in (column for column, own in enumerate(names) if own):
                sample = sample_rows([row[column]] for row in rows if row[column])
                if (folder / "CLASSES").exists() or kinds.recognise(sample.cells(0)).name == "text":
                    yield Case(sample, [accepted[column]], vocabulary)
        else:
            labels = _twenty_labels(table, accepted, vocabulary) if protocol == "given" else []
            title = Path(table).stem if folder.name.startswith(("business", "exports")) else ""
            yield Case(sample_rows(rows), accepted, labels, title)


def _twenty_labels(table: str, accepted: list[list[str] | None], vocabulary: list[str]) -> list[str]:
    own = list(dict.fromkeys(names[0] for names in accepted if names))
    taken = spellings(*(name for names in accepted if names for name in names))
    others = [label for label in vocabulary if not taken & spellings(label)]
    random.Random(table).shuffle(others)
    return sorted(own + others[: max(0, 20 - len(own))])
