import random
import re
from statistics import mean

import pytest

from annotation.notebook import train_tagger
from tests.accuracy.scores import macro_f1, read_lines

pytestmark = pytest.mark.model


def word_labels(ad):
    return [
        next((label for start, end, label in ad["label"] if start <= word.start() < end), None)
        for word in re.finditer(r"\w+", ad["text"])
    ]


def f1_from_twenty(ads, seed):
    drawn = random.Random(seed).sample(ads, len(ads))
    tagged, others = drawn[:20], drawn[20:]
    texts = [ad["text"] for ad in others]
    results = train_tagger(tagged, untagged=texts).tag(texts)
    true, given = ([label for ad in side for label in word_labels(ad)] for side in (others, results))
    return macro_f1(list(zip(true, given, strict=True)))


# Both lose five points or more with the CRF off, and ads-pt-web loses three with the HMM off.
@pytest.mark.parametrize(("name", "floor"), [("ads-en-cars", 67.5), ("ads-pt-web", 67)])
def test_twenty_tagged_ads_teach_the_tagger(data, name, floor):
    ads = read_lines(data / "ads" / name / "all.jsonl")
    assert mean(f1_from_twenty(ads, seed) for seed in range(4)) >= floor
