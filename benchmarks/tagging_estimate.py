"""Checks the quality page's estimate against the truth, and the queue against random picks.

A simulated person tags the ads that the queue offers. The truth is the model's F1 on all the others.
"""

import argparse
import json
import random
from dataclasses import replace
from statistics import fmean

import measure

from annotation.engine.picking import Outlook, pick
from annotation.engine.quality.cross_validation import Comparison, cross_validate
from annotation.engine.quality.report import estimate
from annotation.engine.tagger import train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import Example
from labelwright.files.ads.types import Span
from labelwright.progress import silent

SETS = ["ads-en-cars", "ads-en-housing", "ads-pt-web", "bft-hotels"]
POOL, TAGGED, BETWEEN_TRAININGS = 300, 30, 10


def read_examples(name: str) -> list[Example]:
    lines = measure.shared(f"data/ads/{name}/all.jsonl").read_text("utf-8").split("\n")
    ads = [json.loads(line) for line in lines if line]
    return [Example(ad["text"], [Span.labelled(*span) for span in ad["label"]]) for ad in ads]


def follow_queue(pool: list[Example], corpus: Corpus, model: str, seed: int) -> list[Example]:
    tagged: list[Example] = []
    while len(tagged) < TAGGED:
        taken = [ad.text for ad in tagged]
        left = [ad for ad in pool if ad.text not in taken]
        texts, outlook = [ad.text for ad in left], None
        if tagged:
            tagger = train(tagged, corpus, model)
            outlook = Outlook.of(tagger.chances(texts), tagger.predict(texts), tagged)
        picks = pick(texts, taken, BETWEEN_TRAININGS, outlook, seed=100 * seed + len(taken))
        tagged += [replace(left[chosen.place], random=chosen.random) for chosen in picks]
    return tagged


def true_f1(
    tagged: list[Example], others: list[Example], corpus: Corpus, model: str, *, hurried: bool = False
) -> float:
    guesses = train(tagged, corpus, model, hurried=hurried).predict([ad.text for ad in others])
    return estimate(list(map(Comparison, others, guesses)))["f1"]["value"]


def trial(name: str, model: str, seed: int) -> dict[str, float]:
    ads = list({ad.text: ad for ad in read_examples(name)}.values())
    random.Random(seed).shuffle(ads)
    pool = ads[:POOL]
    corpus = Corpus([ad.text for ad in pool])
    tagged = follow_queue(pool, corpus, model, seed)
    taken = {ad.text for ad in tagged}
    truth = true_f1(tagged, [ad for ad in pool if ad.text not in taken], corpus, model)
    compared = cross_validate(tagged, corpus, model, len(tagged), silent)
    honest = estimate([each for each in compared if each.example.random])["f1"]
    return {
        "true F1": truth,
        "estimate": honest["value"],
        "interval holds": honest["low"] <= truth <= honest["high"],
        "interval width": honest["high"] - honest["low"],
        "estimate from all tagged ads": estimate(compared)["f1"]["value"],
        "true F1 of random picks": true_f1(pool[:TAGGED], pool[TAGGED:], corpus, model),
        "length of picks": fmean(len(ad.text) for ad in tagged) / fmean(len(ad.text) for ad in pool),
    }


def show(title: str, trials: list[dict[str, float]]) -> None:
    means = {key: round(100 * fmean(each[key] for each in trials), 1) for key in trials[0]}
    print(title, json.dumps(means), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="combined")
    parser.add_argument("--draws", type=int, default=2)
    arguments = parser.parse_args()
    trials = []
    for name in SETS:
        trials += [trial(name, arguments.model, seed) for seed in range(arguments.draws)]
        show(name, trials[-arguments.draws :])
    show("all", trials)


if __name__ == "__main__":
    main()
