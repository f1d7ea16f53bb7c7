import json
from collections import Counter
from statistics import mean


def read_lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def macro_f1(pairs):
    """From 0 to 100, of (true, given) labels. None is no label."""
    true, given = (Counter(side) for side in zip(*pairs, strict=True))
    right = Counter(label for label, other in pairs if label == other)
    return mean(200 * right[label] / (true[label] + given[label]) for label in true if label is not None)
