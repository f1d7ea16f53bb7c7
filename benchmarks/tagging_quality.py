"""Checks the quality page against the truth: suspects, confidence, and what 20 more ads bring."""

import random
from dataclasses import replace
from statistics import fmean

from tagging_estimate import read_examples

from annotation.engine.quality import outlook
from annotation.engine.quality.cross_validation import Comparison, cross_validate
from annotation.engine.quality.report import attribute_scores, estimate
from annotation.engine.quality.suspects import suspects
from annotation.engine.tagger import train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import MODELS, Example
from labelwright.progress import silent

SETS = ["ads-en-cars", "ads-en-housing", "ads-pt-newspaper", "ads-pt-web"]
OTHERS = ["bft-hotels", "cora-references", "nyt-ingredients", "oamine-shoes"]
DROPPED, RELABELLED, READ = 0.05, 0.03, 20


def drawn(name: str, seed: int) -> tuple[list[Example], Corpus]:
    ads = list({ad.text: ad for ad in read_examples(name)}.values())
    random.Random(seed).shuffle(ads)
    return ads[:400], Corpus([ad.text for ad in ads[:400]])


def slips_found(name: str, seed: int) -> tuple[int, int]:
    """Of the first suspects in 40 ads: those that are planted slips, and all."""
    (ads, corpus), chance = drawn(name, seed), random.Random(seed)
    names = sorted({span.attribute for ad in ads[:40] for span in ad.spans})
    spoilt, slips = [], []
    for place, ad in enumerate(ads[:40]):
        spans = []
        for span in ad.spans:
            if (luck := chance.random()) < DROPPED + RELABELLED:
                slips.append((place, span))
                span = span._replace(attribute=chance.choice([n for n in names if n != span.attribute]))
            spans += [span] * (luck >= DROPPED)
        spoilt.append(replace(ad, spans=spans))
    first = suspects(cross_validate(spoilt, corpus, "combined", len(spoilt), silent))[:READ]
    places = [(each.example, each.span) for each in first]
    right = sum(any(ad == at and s.start < t.end and t.start < s.end for at, t in slips) for ad, s in places)
    return right, len(first)


def overconfidence(name: str, model: str, tagged: int) -> float:
    ads, corpus = drawn(name, 0)
    guesses = train(ads[:tagged], corpus, model).predict([ad.text for ad in ads[tagged:]])
    f1 = estimate(list(map(Comparison, ads[tagged:], guesses)))["f1"]["value"]
    return fmean(guess.confidence for guess in guesses) - f1


def gains(name: str, seed: int, tagged: int) -> list[tuple[float, float]]:
    """For each attribute that five tagged ads hold: the gain that the page foretells, and the true one."""
    ads, corpus = drawn(name, seed)
    more = tagged + outlook.MORE_ADS
    before, after = (
        {
            each["name"]: each["f1"]
            for each in attribute_scores(
                list(
                    map(
                        Comparison, ads[more:], train(ads[:n], corpus).predict([ad.text for ad in ads[more:]])
                    )
                )
            )
        }
        for n in (tagged, more)
    )
    told = attribute_scores(cross_validate(ads[:tagged], corpus, "combined", tagged, silent))
    return [
        (e["gain"], after[e["name"]] - before[e["name"]])
        for e in told
        if e["ads"] >= 5 and e["name"] in after
    ]


def main() -> None:
    for sets in (SETS, OTHERS):
        print(", ".join(sets))
        right, read = map(
            sum, zip(*(slips_found(name, seed) for name in sets for seed in range(10)), strict=True)
        )
        print(f"  Of the first {READ} suspects, planted slips: {right} of {read} ({right / read:.1%})")
        for model in MODELS:
            for tagged in (10, 20, 60):
                gaps = [overconfidence(name, model, tagged) for name in sets]
                print(f"  {model}, {tagged} tagged, confidence less F1:", *(f"{gap:+.2f}" for gap in gaps))
        for tagged in (20, 40):
            pairs = [pair for name in sets for seed in range(2) for pair in gains(name, seed, tagged)]
            told, true = (fmean(side) for side in zip(*pairs, strict=True))
            error = fmean(abs(a - b) for a, b in pairs)
            print(f"  20 more after {tagged}: foretold {told:+.3f}, true {true:+.3f}, mean error {error:.3f}")


if __name__ == "__main__":
    main()
