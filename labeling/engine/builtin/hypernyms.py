"""What WordNet says that a column's values are. It stands in when there is no language model."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from labeling.engine.results import Evidence
from labelwright.learning import wordnet
from labelwright.learning.names.name import Name
from labelwright.translation import gettext as _

_VALUES = 20
_LEVELS = 4
_FADING = 0.7
_UNKNOWN = 0.02
_LEAST_SHARE = 0.2
_reading = threading.Lock()


class Hypernyms:
    def __init__(self, values: Sequence[str]) -> None:
        some = values[:_VALUES]
        with _reading:
            found = {value: _classes(value) for value in some if len(value) > 2 and value[0].isalpha()}
        self._classes = {value: classes for value, classes in found.items() if classes}
        if len(self._classes) < _LEAST_SHARE * len(some):  # A few chance hits say nothing of the column.
            self._classes = {}

    def likeliest(self, count: int) -> dict[str, float]:
        total: dict[str, float] = defaultdict(float)
        for classes in self._classes.values():
            for name, nearness in classes.items():
                total[name] += nearness / len(self._classes)
        return dict(sorted(total.items(), key=lambda item: -item[1])[:count])

    def evidence(self, names: Sequence[Name], strength: float) -> Evidence:
        rows = [[_nearness(name, classes) for name in names] for classes in self._classes.values()]
        shares = [[weight / sum(row) for weight in row] for row in rows]
        note = _("How near each name stands above the value among WordNet's classes.")
        labels = [name.label for name in names]
        return Evidence(
            "WordNet", list(self._classes), labels, shares, True, note=note, strength=strength, key="wordnet"
        )


def _nearness(name: Name, classes: dict[str, float]) -> float:
    by_head = max(classes.get(wordnet.singular_noun(word) or word, 0) for word in name.words[-1])
    return max(classes.get(name.english, 0), by_head * _FADING, _UNKNOWN)


def _classes(value: str) -> dict[str, float]:
    classes: dict[str, float] = {}
    level = wordnet.reader().synsets(value.replace(" ", "_"), "n")[:4]
    for depth in range(_LEVELS):
        level = [above for synset in level for above in synset.instance_hypernyms() + synset.hypernyms()]
        for synset in level:
            for rank, lemma in enumerate(synset.lemma_names()):
                classes.setdefault(lemma.replace("_", " ").lower(), _FADING ** (depth + (rank > 0) / 2))
    return classes
