"""Accuracy, precision, recall and F1 from counts of (true label, predicted label). None is no label."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

Confusion = Mapping[tuple[str | None, str | None], float]


@dataclass(frozen=True)
class LabelScore:
    right: float
    true: float
    predicted: float

    @property
    def precision(self) -> float | None:
        return self.right / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.right / self.true if self.true else None

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.true + self.predicted) if self.right else 0.0


def accuracy(confusion: Confusion) -> float | None:
    total = sum(confusion.values())
    return sum(n for (truth, guess), n in confusion.items() if truth == guess) / total if total else None


def label_scores(confusion: Confusion) -> dict[str, LabelScore]:
    true: dict[str | None, float] = {}
    predicted: dict[str | None, float] = {}
    for (truth, guess), n in confusion.items():
        true[truth] = true.get(truth, 0) + n
        predicted[guess] = predicted.get(guess, 0) + n
    labels = sorted(label for label in true.keys() | predicted.keys() if label is not None)
    return {k: LabelScore(confusion.get((k, k), 0), true.get(k, 0), predicted.get(k, 0)) for k in labels}


def macro_f1(confusion: Confusion) -> float | None:
    """The mean over the labels that truly occur."""
    scores = [score.f1 for score in label_scores(confusion).values() if score.true]
    return fmean(scores) if scores else None


def commonest_mistakes(confusion: Confusion, limit: int) -> list[tuple[str | None, str | None, float]]:
    """(true label, predicted label, count), commonest first."""
    mistakes = Counter({pair: n for pair, n in confusion.items() if pair[0] != pair[1]})
    return [(truth, guess, n) for (truth, guess), n in mistakes.most_common(limit)]
