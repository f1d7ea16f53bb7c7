"""One large extraction on one single-threaded worker, then on two that share only PostgreSQL and a broker."""

import argparse
import sys
import time

import served

LEAST_SPEED_UP = 1.6


def extraction_seconds(site: served.Site) -> float:
    started = time.perf_counter()
    site.call("post", "/annotation/extract")
    site.wait_for_jobs()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=200_000)
    parser.add_argument("--postgres", default="postgresql:///postgres")
    parser.add_argument("--broker", default="redis://127.0.0.1:6379/8")
    arguments = parser.parse_args()
    settings = {
        "LABELWRIGHT_BROKER_URL": arguments.broker,
        "OPENBLAS_NUM_THREADS": "1",
        "RAYON_NUM_THREADS": "1",
    }
    with served.site("annotation", "--no-worker", postgres=arguments.postgres, **settings) as site:
        site.start("first", "worker")
        site.add_ads(arguments.ads)
        one = extraction_seconds(site)
        print(f"one worker: {one:.1f} s", flush=True)
        site.start("second", "worker").stdout.readline()
        time.sleep(5)
        two = extraction_seconds(site)
    print(f"two workers: {two:.1f} s, {one / two:.2f} times as fast")
    if one / two < LEAST_SPEED_UP:
        sys.exit(f"Missed: at least {LEAST_SPEED_UP} times.")


if __name__ == "__main__":
    main()
