from collections import Counter

from annotation.engine.picking import Outlook, pick
from annotation.engine.tagger import train

CARS = [f"red ford car {n}" for n in range(10, 30)]
FLATS = [f"sunny small flat {n}" for n in range(10, 20)]


def test_prefers_frequent_words_that_no_taken_ad_has():
    pool = ["xylophone zebra quartz kiln", *CARS, *FLATS]
    assert [pool[chosen.place][:3] for chosen in pick(pool, [], 2)] == ["red", "sun"]
    assert pool[pick(pool, CARS[:3], 1)[0].place] in FLATS


def test_every_third_pick_is_uniformly_random_however_they_are_asked_for():
    assert [chosen.random for chosen in pick(CARS, ["taken"], 6)] == [False, True, False] * 2
    pool = ["a", "red car", "red car red car", "z"]
    drawn = Counter(pick(pool, ["one", "two"], 1, seed=seed)[0].place for seed in range(200))
    assert all(30 < drawn[place] < 70 for place in range(4))


def test_never_repeats_or_overruns():
    assert sorted(chosen.place for chosen in pick(["a", " ", "a"], [], 9)) == [0, 1, 2]
    assert pick([], ["a"], 3) == []


def test_prefers_what_the_model_doubts(ads, corpus):
    known = "Flat, 2 beds, garage, rent 150"
    scrambled = "beds rent, garage 150, 2, Flat"
    tagger = train(ads[:20], corpus, "hmm", hurried=True)
    outlook = Outlook.of([{}, {}], tagger.predict([known, scrambled]), ads[:20])
    assert {pick([known, scrambled], [], 1, outlook, seed=seed)[0].place for seed in range(5)} == {1}
