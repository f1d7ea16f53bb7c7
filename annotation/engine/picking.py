"""Chooses which ads to tag next."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.engine.tagger import Tagger
from annotation.engine.text.words import NUMBER, Texts, look_up, numbered

#: One pick in this many is drawn at random. Only those ads can stand for the corpus in an estimate.
RANDOM_EVERY = 3
#: A pool of this many ads, drawn at random from the untagged ones, is enough.
POOL_ADS = 1000
_LONGEST_AD = 3000
_REPEAT_WORTH = 0.4
_LENGTH_COST = 0.7


class Pick(NamedTuple):
    place: int  # In the pool.
    random: bool


def pick(
    pool: Sequence[str],
    taken: Sequence[str],
    count: int,
    tagger: Tagger | None = None,
    *,
    seed: int | None = None,
) -> list[Pick]:
    """Up to `count` different ads of the pool, in the order in which to tag them.

    `taken` is the ads already tagged or queued. An ad teaches by the corpus's frequent words that it
    would add to theirs, for its length; and the more so, the less sure `tagger` is of it.
    """
    if not pool:
        return []
    chance = random.Random(seed)
    pool = [text[:_LONGEST_AD] for text in pool]
    texts = Texts([*pool, *(text[:_LONGEST_AD] for text in taken[-POOL_ADS:])])
    contains = _words_by_ad(texts)
    offered = contains[: len(pool)]
    worth = np.log(offered.sum(axis=0).clip(1)) * _REPEAT_WORTH ** contains[len(pool) :].sum(axis=0)
    lengths = texts.tokens.lengths[: len(pool)]
    appeal = (lengths + np.median(lengths) / 2 + 1) ** -_LENGTH_COST
    if tagger:
        appeal *= [1.1 - suggestion.confidence for suggestion in tagger.predict(pool)]
    left = list(range(len(pool)))
    chance.shuffle(left)
    picks = []
    for turn in range(len(taken), len(taken) + min(count, len(pool))):
        at_random = turn % RANDOM_EVERY == RANDOM_EVERY - 1
        place = left.pop(
            chance.randrange(len(left)) if at_random else ((offered @ worth) * appeal)[left].argmax()
        )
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
