"""From upload through the model to a downloaded export, at two sizes, on a real server with SQLite."""

import argparse
import sys
import time
from collections.abc import Iterator

import inputs
import mapping_speed
import served

MOST_GROWTH = 1.2
MOST_MEGABYTES = 2500


def name_rows(site: served.Site, count: int) -> Iterator[str]:
    """Yields each step's name as it ends; first "" when the input is ready."""
    path = inputs.write_rows(site.folder, count)
    yield ""
    table = site.upload("/labeling/tables", path)
    yield "upload"
    while site.call("get", "/labeling/tables")["items"][0]["state"] != "ready":
        time.sleep(0.25)
    yield "import"
    site.wait_for_jobs()
    site.call("post", f"/labeling/tables/{table['id']}/approve-confident")
    yield "model"


def tag_ads(site: served.Site, count: int) -> Iterator[str]:
    site.upload("/annotation/files", inputs.TAGGED_ADS)
    site.wait_for_jobs()
    path = inputs.write_ads(site.folder, count - len(inputs.TAGGED_ADS.read_bytes().splitlines()))
    yield ""
    site.upload("/annotation/files", path, format="lines")
    yield "upload"
    site.wait_for_jobs()
    yield "import"
    site.call("post", "/annotation/extract")
    site.wait_for_jobs()
    yield "model"


def map_records(site: served.Site, count: int) -> Iterator[str]:
    _map, records, _, target, _, labelled, *_rest = mapping_speed.write_inputs("books", count, site.folder)
    site.upload("/extraction/target", target)
    site.upload("/extraction/sources", labelled, labelled="true")
    site.wait_for_jobs()
    yield ""
    site.upload("/extraction/sources", records)
    yield "upload"
    # As a person does, who need not wait for the search for records that differ.
    while not (sites := site.call("get", "/extraction/sites")["items"]) or not all(
        each["has_proposal"] for each in sites
    ):
        time.sleep(0.25)
    yield "import and model"
    for each in sites:
        site.call("put", f"/extraction/sites/{each['id']}/approval")
    yield "approval"


def export(site: served.Site, count: int) -> Iterator[str]:
    relation = site.call("get", "/relations")["items"][0]
    made = site.call("post", f"/relations/{relation['key']}/exports", json={"min_confidence": 0})
    site.wait_for_jobs()
    with site.http.stream("get", f"/exports/{made['id']}/file") as response:
        lines = sum(chunk.count(b"\n") for chunk in response.iter_bytes())
    if lines <= count:
        sys.exit(f"The export has only {lines:,} lines.")
    yield "export"


KINDS = {
    "rows": ("labeling", name_rows),
    "ads": ("annotation", tag_ads),
    "records": ("extraction", map_records),
}


def run(kind: str, count: int) -> tuple[float, float]:
    workflow, prepare = KINDS[kind]
    with served.site(workflow) as site:
        seconds, last = {}, 0.0
        for steps in (prepare(site, count), export(site, count)):
            for step in steps:
                seconds[step], last = time.perf_counter() - last, time.perf_counter()
        del seconds[""]
        web, worker = site.peak_megabytes()
    steps_taken = ", ".join(f"{step} {spent:.1f}" for step, spent in seconds.items())
    total = sum(seconds.values())
    print(
        f"{count:,} {kind}: {total:.1f} s ({steps_taken}); worker {worker:.0f} MB, web {web:.0f} MB",
        flush=True,
    )
    return total, worker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--sizes", nargs=2, type=int, default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    (small, _), (large, megabytes) = (run(arguments.kind, count) for count in arguments.sizes)
    factor = arguments.sizes[1] / arguments.sizes[0]
    print(f"{large / small:.1f} times the time for {factor:.0f} times the input")
    if large / small > MOST_GROWTH * factor or megabytes > MOST_MEGABYTES:
        sys.exit("Missed: time must grow in step with the input, and the worker stay under 2.5 GB.")


if __name__ == "__main__":
    main()
