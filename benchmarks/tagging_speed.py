"""Times `labelwright tag` beside the CRFsuite peer, on distinct ads spliced from real Portuguese ones."""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

import measure


def spliced_ads(count: int) -> list[str]:
    """Each is the first half of one real ad and the second half of another."""
    lines = measure.shared("data/raw-ads/pt/all.jsonl").read_text("utf-8").split("\n")
    real = [json.loads(line)["text"].split(" ") for line in lines if line]
    chance, ads = random.Random(0), {}
    while len(ads) < count:
        first, second = chance.sample(real, 2)
        ads[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
    return [ad for ad in ads if ad.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=20_000)
    parser.add_argument("--models", nargs="+", default=["combined", "hmm"])
    arguments = parser.parse_args()
    tagged = measure.shared("data/ads/ads-pt-web/all.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        ads, output = Path(folder, "ads.jsonl"), Path(folder, "out.jsonl")
        texts = spliced_ads(arguments.ads)
        ads.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        print(f"{len(texts):,} ads, {sum(map(len, texts)):,} characters")
        job = ["tag", ads, "--train", tagged, "--format", "jsonl"]
        peer = measure.run([sys.executable, measure.shared("yardstick/peer.py"), *job], output)
        print(f"peer: {peer}")
        for model in arguments.models:
            cost = measure.run([*measure.LABELWRIGHT, *job, "--model", model], output)
            if output.read_bytes().count(b"\n") != len(texts):
                sys.exit(f"{model} did not write a line for each ad")
            times, by_cpu = peer.seconds / cost.seconds, peer.cpu_seconds / cost.cpu_seconds
            print(f"{model}: {cost}; {times:.1f} times as fast as the peer ({by_cpu:.1f} by CPU time)")


if __name__ == "__main__":
    main()
