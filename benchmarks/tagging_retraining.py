"""Times retraining on 200 tagged ads in a warm process, beside a small corpus and a large one."""

import time
from statistics import median

from tagging_estimate import read_examples, true_f1
from tagging_speed import spliced_ads

from annotation.engine.tagger import train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import Example


def time_retraining(name: str, examples: list[Example], texts: list[str]) -> None:
    corpus, costs = Corpus(texts), []
    for _ in range(4):
        started, cpu_started = time.perf_counter(), time.process_time()
        train(examples, corpus, hurried=True).to_bytes()
        costs.append((time.perf_counter() - started, time.process_time() - cpu_started))
    seconds, cpu_seconds = map(median, zip(*costs[1:], strict=True))
    characters = sum(len(example.text) for example in examples)
    print(
        f"{len(examples)} {name} ({characters:,} characters), corpus of {len(texts):,}: "
        f"{seconds:.2f} s warm ({cpu_seconds:.2f} s of CPU), {costs[0][0]:.1f} s the first time"
    )


def price_of_hurry(name: str) -> None:
    examples = read_examples(name)[:500]
    corpus = Corpus([example.text for example in examples])
    hurried, full = (
        true_f1(examples[:200], examples[200:], corpus, "combined", hurried=h) for h in (True, False)
    )
    print(f"{name}, 200 tagged: F1 {hurried:.3f} hurried, {full:.3f} in full")


def main() -> None:
    price_of_hurry("cora-references")
    short = read_examples("ads-pt-web") + read_examples("ads-pt-newspaper")[:80]
    texts = spliced_ads(100_000)
    time_retraining("ads", short, texts[:1000])
    time_retraining("ads", short, texts)
    late = [
        Example(ad.text, [s for s in ad.spans if s.attribute != "garage"], unchecked=frozenset(["garage"]))
        for ad in short[:100]
    ]
    time_retraining("ads, half of them before an attribute", late + short[100:], texts)
    # No set has 200 long ads with tags, so a model tags these.
    guesses = train(short, Corpus(texts)).predict(texts[:200])
    long = [Example(text, guess.spans) for text, guess in zip(texts, guesses, strict=False)]
    time_retraining("long ads", long, texts)


if __name__ == "__main__":
    main()
