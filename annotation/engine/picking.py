"""Chooses which ads to tag next."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.engine.text.words import NUMBER, Texts, look_up, numbered
from annotation.engine.types import RANDOM_EVERY, Example, Suggestion

#: A pool of this many ads, drawn at random from the untagged ones, is enough.
POOL_ADS = 1000
_LONGEST_AD = 3000
_REPEAT_WORTH = 0.4
_LENGTH_COST = 0.7
_RARE_WORTH = 20


class Pick(NamedTuple):
    place: int  # In the pool.
    random: bool


@dataclass(frozen=True)
class Outlook:
    """What a model makes of the pool."""

    confidences: list[float]
    #: For each ad, the chance that it holds each attribute.
    chances: list[dict[str, float]]
    #: For each attribute, the tagged ads that hold it.
    examples: Counter[str]

    @classmethod
    def of(
        cls, chances: list[dict[str, float]], found: Sequence[Suggestion], tagged: Sequence[Example]
    ) -> "Outlook":
        """`found` are the pool's suggestions, which also know what the lists and fields point to."""
        examples = Counter(name for each in tagged for name in sorted({s.attribute for s in each.spans}))
        for own, suggestion in zip(chances, found, strict=True):
            for span, confidence in zip(suggestion.spans, suggestion.span_confidences, strict=True):
                own[span.attribute] = max(own.get(span.attribute, 0), confidence)
                examples.setdefault(span.attribute, 0)
        return cls([each.confidence for each in found], chances, examples)


def pick(
    pool: Sequence[str],
    taken: Sequence[str],
    count: int,
    outlook: Outlook | None = None,
    *,
    sought: str = "",
    seed: int | None = None,
) -> list[Pick]:
    """Up to `count` different ads of the pool, in the order in which to tag them.

    `taken` is the ads already tagged or queued. An ad teaches by the corpus's frequent words that it
    would add to theirs, for its length; and the more so, the less sure the model is of it and the likelier
    it is to hold attributes that have few examples. With `sought`, the likeliest to hold that one come first.
    """
    if not pool:
        return []
    if sought and outlook:
        likeliest = sorted(range(len(pool)), key=lambda place: -outlook.chances[place].get(sought, 0))
        return [Pick(place, False) for place in likeliest[:count]]
    chance = random.Random(seed)
    pool = [text[:_LONGEST_AD] for text in pool]
    texts = Texts([*pool, *(text[:_LONGEST_AD] for text in taken[-POOL_ADS:])])
    contains = _words_by_ad(texts)
    offered = contains[: len(pool)]
    worth = np.log(offered.sum(axis=0).clip(1)) * _REPEAT_WORTH ** contains[len(pool) :].sum(axis=0)
    lengths = texts.tokens.lengths[: len(pool)]
    appeal = (lengths + np.median(lengths) / 2 + 1) ** -_LENGTH_COST
    names = list(outlook.examples) if outlook else []
    holds, examples = np.zeros((len(pool), 0)), np.zeros(0)
    if outlook:
        appeal *= 1.1 - np.array(outlook.confidences)
        holds = np.array([[each.get(name, 0) for name in names] for each in outlook.chances])
        examples = np.array([outlook.examples[name] for name in names], float)
    left = list(range(len(pool)))
    chance.shuffle(left)
    picks = []
    for turn in range(len(taken), len(taken) + min(count, len(pool))):
        at_random = turn % RANDOM_EVERY == RANDOM_EVERY - 1
        teaches = (offered @ worth) * appeal * (1 + _RARE_WORTH * holds @ (1 + examples) ** -2)
        place = left.pop(chance.randrange(len(left)) if at_random else teaches[left].argmax())
        examples += holds[place]
        worth[offered[[place]].indices] *= _REPEAT_WORTH
        picks.append(Pick(place, at_random))
    return picks


def _words_by_ad(texts: Texts) -> sparse.csr_array:
    """(ads, words), 1 where the ad has the word. Numbers of one length count as one word."""
    traits = texts.traits
    described = zip(traits["kind"], traits["shape"], traits["folded"], strict=True)
    names = [shape if kind == NUMBER else word for kind, shape, word in described]
    words = numbered(names)
    places = texts.chains.owners, look_up(words, names)[texts.word_ids]
    return sparse.csr_array((np.ones(len(texts.word_ids)), places), (len(texts), len(words))).sign()
