"""Counts what a simulated annotator does to reach the F1 that 0.1.0's way gives after 40 ads.

Of each set, 80 ads are the corpus, and the model is scored on the words of the other 40 or so. A click, a
drag, a key, a word of a list and a hit that is read cost one action each. The annotator makes no mistakes,
and knows the domain: they can list the metadata words of the 80 ads, and the values that two of them have.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from multiprocessing import Pool

import numpy as np
from tagging_estimate import read_examples

from annotation.engine.picking import Outlook, pick
from annotation.engine.quality.cross_validation import Comparison
from annotation.engine.rows.attributes import AttributeRules, Conventions, guess_rules
from annotation.engine.rows.maker import RowMaker
from annotation.engine.tagger import Tagger, train
from annotation.engine.text import phrases
from annotation.engine.text.corpus import Corpus
from annotation.engine.text.words import Texts
from annotation.engine.types import Example, learnt_from
from labelwright.files.ads.types import Span
from labelwright.learning import metrics
from labelwright.learning.tokens import tokenize

SETS = ["ads-en-cars", "ads-en-housing", "ads-pt-newspaper", "ads-pt-web"]
CORPUS, TAGGED, BETWEEN_TRAININGS = 80, 40, 2
LEAST_SHARE = 0.7
#: The search is made after this many ads, for the labels that have fewer spans than this.
SEARCH_AFTER, FEW_SPANS = 10, 3


def actions_to_mend(ad: Example, shown: Sequence[Span]) -> int:
    """The cursor moves on after a tag, so the next word needs no click."""
    stray = [span for span in shown if not any(span.start < s.end and s.start < span.end for s in ad.spans)]
    actions, cursor = 1 + 2 * len(stray), -1
    for span in sorted(set(ad.spans) - set(shown)):
        is_next = cursor >= 0 and not ad.text[cursor : span.start].strip()
        actions += 1 if is_next and len(tokenize(ad.text[span.start : span.end])) == 1 else 2
        cursor = span.end
    return actions


def with_lists(rules: dict[str, AttributeRules], ads: list[Example]) -> tuple[dict[str, AttributeRules], int]:
    """Of the words that mostly mean one thing. Also the actions: those words, and two for each attribute."""
    holding = defaultdict(set)
    for place, ad in enumerate(ads):
        for span in ad.spans:
            if not any(map(str.isdecimal, words := ad.text[span.start : span.end])):
                holding[phrases.phrase_of(words), span.attribute, span.meta].add(place)
    hits = phrases.find(texts := Texts([ad.text for ad in ads]), {phrase for phrase, *_ in holding})
    occurs = Counter(phrase for _ad, phrase in {(texts.chains.owners[at], each) for at, _end, each in hits})
    lists = defaultdict(list)
    for (phrase, name, meta), places in holding.items():
        if len(places) >= max(1 if meta else 2, LEAST_SHARE * occurs[phrase]):
            lists[name, meta].append(" ".join(phrase))
    actions = sum(map(len, lists.values())) + 2 * len({name for name, _meta in lists})
    return {
        n: replace(own, values=lists[n, False], words=lists[n, True]) for n, own in rules.items()
    }, actions


def tag_across(
    rules: dict[str, AttributeRules], tagged: list[Example], left: list[Example]
) -> tuple[list[Example], int]:
    """Searches for the listed words of rare labels. A search costs three, and unticking a hit one more."""
    counts, texts = Counter(span[2:] for ad in tagged for span in ad.spans), Texts([ad.text for ad in left])
    found, actions = defaultdict(list), 0
    for name, own in rules.items():
        for meta, listed in ((False, own.values), (True, own.words)):
            for words in listed if counts[name, meta] < FEW_SPANS else ():
                hits = [
                    (at, Span(a, b, name, meta))
                    for at, a, b, _ in phrases.places(texts, [phrases.phrase_of(words)])
                ]
                for at, span in hits:
                    found[at] += [span] * (span in left[at].spans)
                actions += 3 + sum(1 if span in left[at].spans else 2 for at, span in hits)
    return [
        Example(left[at].text, spans, unchecked=frozenset(rules)) for at, spans in found.items() if spans
    ], actions


def curve(name: str, seed: int, way: str) -> list[tuple[int, float, float]]:
    """After every second ad: the actions so far, the macro F1, and the F1 over all words."""
    ads = list({ad.text: ad for ad in read_examples(name)}.values())
    random.Random(seed).shuffle(ads)
    left, scored = ads[:CORPUS], ads[CORPUS:]
    corpus, rules, actions = Corpus([ad.text for ad in left]), guess_rules(left), 0
    if way in ("lists", "search"):
        rules, actions = with_lists(rules, left)
    readers = {} if way == "0.1.0" else RowMaker(rules, Conventions.learn(corpus.sample)).readers
    tagger, tagged, partial, points = Tagger.untrained(), [], [], []
    while len(tagged) < TAGGED:
        texts = [ad.text for ad in left]
        shown = tagger.predict(texts, readers=readers, for_review=True)
        outlook = Outlook.of(tagger.chances(texts), shown, tagged)
        if way == "0.1.0":
            outlook = replace(outlook, examples=Counter())
        picks = pick(
            texts, [ad.text for ad in tagged], BETWEEN_TRAININGS, outlook, seed=100 * seed + len(tagged)
        )
        actions += sum(actions_to_mend(left[place], shown[place].spans) for place, _random in picks)
        tagged += [left[place] for place, _random in picks]
        left = [ad for ad in left if ad not in tagged]
        if way == "search" and len(tagged) == SEARCH_AFTER:
            partial, cost = tag_across(rules, tagged, left)
            actions += cost
        if len(tagged) >= 3:
            partial = [ad for ad in partial if any(ad.text == other.text for other in left)]
            tagger = train(learnt_from(tagged + partial), corpus, hurried=True)
        guesses = tagger.predict([ad.text for ad in scored], readers=readers)
        confusion = sum((each.confusion for each in map(Comparison, scored, guesses)), Counter())
        scores = metrics.label_scores(confusion).values()
        overall = 2 * sum(s.right for s in scores) / sum(s.true + s.predicted for s in scores)
        points.append((actions, metrics.macro_f1(confusion), overall))
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--ways", nargs="+", default=["queue", "lists", "search"])
    arguments = parser.parse_args()
    with Pool(2) as pool:

        def mean_curve(name: str, way: str) -> np.ndarray:
            return np.mean(
                pool.starmap(curve, [(name, seed, way) for seed in range(arguments.draws)]), axis=0
            ).T

        for name in SETS:
            before, *goals = mean_curve(name, "0.1.0")[:, -1]
            print(
                f"{name}, as in 0.1.0: {before:.0f} actions, macro F1 {goals[0]:.3f}, F1 {goals[1]:.3f}",
                flush=True,
            )
            for way in arguments.ways:
                actions, *curves = mean_curve(name, way)
                shares = [
                    f"{np.interp(goal, np.maximum.accumulate(f1), actions) / before:.0%}"
                    if f1.max() >= goal
                    else "never"
                    for goal, f1 in zip(goals, curves, strict=True)
                ]
                last = f"{actions[-1]:.0f} actions, macro F1 {curves[0][-1]:.3f}, F1 {curves[1][-1]:.3f}"
                print(
                    f"  {way}: as good at {' and '.join(shares)} of the actions. After {TAGGED} ads: {last}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
