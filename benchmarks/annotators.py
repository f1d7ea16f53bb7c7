"""Twenty annotators save through the tagger's own requests: first undisturbed, then during an extraction."""

import argparse
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import served

ANNOTATORS = 20
SECONDS_AN_AD = (2, 6)
MOST_SLOWING = 3


def annotate(site: served.Site, session: str, until: float) -> list[tuple[int, float]]:
    """Each saved ad's id, and how long its save took. Any error ends the benchmark."""
    chance, saves = random.Random(site.sessions.index(session)), []
    with site.browser(session, f"/{site.project}/annotation/tag") as client:
        news = client.post("/news/", json={}).raise_for_status().json()
        while time.monotonic() + (pause := chance.uniform(*SECONDS_AN_AD)) < until:
            time.sleep(pause)
            ad = news["upcoming"][0]
            spans = [
                {key: span[key] for key in ("start", "end", "attribute", "meta")} for span in ad["spans"]
            ]
            save = {"ad": ad["id"], "spans": spans, "base": ad["revision"], "revision": 2}
            started = time.perf_counter()
            response = client.post("/save/", json=save | {"state": "tagged" if spans else "empty"})
            saves.append((ad["id"], time.perf_counter() - started))
            news = response.raise_for_status().json()
    return saves


def p95_milliseconds(site: served.Site, seconds: float, title: str) -> float:
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        saves = [save for own in pool.map(lambda s: annotate(site, s, until), site.sessions) for save in own]
    ads, times = zip(*saves, strict=True)
    lost = sum(site.call("get", f"/annotation/ads/{ad}")["state"] not in {"tagged", "empty"} for ad in ads)
    p95 = 1000 * statistics.quantiles(times, n=20)[-1]
    median = 1000 * statistics.median(times)
    print(f"{title}: {len(ads)} saves, {lost} lost, median {median:.0f} ms, p95 {p95:.0f} ms")
    if lost or len(set(ads)) < len(ads):
        sys.exit("Missed: a save was lost, or two people were given one ad.")
    return p95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--postgres", default="", help="Such as postgresql:///postgres. Without it, SQLite.")
    arguments = parser.parse_args()
    with served.site("annotation", annotators=ANNOTATORS, postgres=arguments.postgres) as site:
        site.add_ads(arguments.ads)
        idle = p95_milliseconds(site, arguments.seconds / 2, "no extraction")
        with ThreadPoolExecutor(1) as pool:
            busy = pool.submit(p95_milliseconds, site, arguments.seconds, "during an extraction")
            while not busy.done():
                jobs = site.call("get", "/jobs?active=true")["items"]
                if not any(job["kind"] == "annotation.extract" for job in jobs):
                    site.call("post", "/annotation/extract")
                time.sleep(0.5)
    print(f"p95 is {busy.result() / idle:.1f} times that without")
    if busy.result() > MOST_SLOWING * idle:
        sys.exit(f"Missed: at most {MOST_SLOWING} times.")


if __name__ == "__main__":
    main()
