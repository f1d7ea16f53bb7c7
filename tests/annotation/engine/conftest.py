import random
import re

import pytest

from annotation.engine.text.corpus import Corpus
from annotation.engine.types import Example
from labelwright.files.ads.types import Span

PARTS = [
    ["[Flat|type]", "[House|type]", "[Studio|type]", "Bright [flat|type]", "Lovely old [house|type]"],
    ["[{small}|bedrooms] [beds|bedrooms:meta]", "with [{small}|bedrooms] [bedrooms|bedrooms:meta]"],
    ["[garage|garage:meta]", "no [garage|garage:meta]", "near the park", "quiet street"],
    ["[rent|rent:meta] [{big}|rent]", "only [$|rent:meta][1,{big}.50|rent]"],
    ["call today", "[tel|phone:meta] [555-0{big}|phone]"],
]


def _marked(markup, random=False):
    """An example from `[2|bedrooms] [beds|bedrooms:meta]`."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^\[]*)(?:\[(.*?)\|(.*?)\])?", markup):
        text += plain + words
        if words:
            spans.append(Span.labelled(len(text) - len(words), len(text), label))
    return Example(text, spans, random)


@pytest.fixture(scope="session")
def marked():
    return _marked


@pytest.fixture(scope="session")
def ads():
    """Sixty ads from a small grammar, which a sound model learns from twenty."""
    chance = random.Random(0)
    return [
        _marked(
            ", ".join(map(chance.choice, PARTS)).format(
                small=chance.randint(1, 5), big=chance.randint(100, 199)
            )
        )
        for _ in range(60)
    ]


@pytest.fixture(scope="module")
def corpus(ads):
    return Corpus([ad.text for ad in ads])
