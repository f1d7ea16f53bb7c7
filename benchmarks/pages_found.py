"""How well the records of saved result pages are found unaided: python benchmarks/pages_found.py

A record counts as right if it holds all the text of one true record and none of any other.
"""

import sys
import time

from measure import shared

from labelwright.files.records.lists import Region, find_list
from labelwright.files.records.outline import Outline
from labelwright.files.records.reading import page_text

# The XPaths of the pages' SOURCE.md as CSS: the selector, the leading matches to skip, the stated count.
TRUTH = {
    "books-amazon-zhao3.html": ("tr:has(> td > font > b > a)", 0, 50),
    "books-barnesandnoble-zhao3.html": ("tr:has(> td > form > font > a)", 0, 19),
    "books-bookpool-zhao3.html": ("dl", 0, 25),
    "books-borders-zhao3.html": ("td > ol > li", 0, 50),
    "books-chapters-zhao3.html": ("td[valign='top' s] > font", 2, 20),
}


def true_records(page: Outline, selector: str, skip: int, count: int) -> list[tuple[int, int]]:
    chosen = {node.mem_id for node in page.document.css(selector)[skip:]}
    spans = [(node.start, node.end) for node in page.elements if node.source and node.source.mem_id in chosen]
    if len(spans) != count:
        sys.exit(f"{selector} locates {len(spans)} records, not {count}")
    return spans


def is_right(region: Region, truth: list[tuple[int, int]]) -> bool:
    touched = [(start, end) for start, end in truth if start < region.end and region.start < end]
    return len(touched) == 1 and region.start <= touched[0][0] and touched[0][1] <= region.end


def main() -> None:
    passed = loaded = 0
    paths = sorted(shared("data/pages").glob("*.html"))
    for path in paths:
        started = time.process_time()
        with path.open("rb") as stream:
            page = Outline(page_text(stream))
        found = find_list(page)
        line = f"{path.name:36} {time.process_time() - started:5.2f} s {len(found):3} found"
        loaded += bool(found)
        if path.name in TRUTH:
            truth = true_records(page, *TRUTH[path.name])
            right = sum(is_right(region, truth) for region in found)
            precision, recall = right / max(1, len(found)), right / len(truth)
            passed += min(precision, recall) >= 0.9
            line += f" of {len(truth)}, precision {precision:.0%}, recall {recall:.0%}"
        print(line)
    print(f"{passed} of {len(TRUTH)} reach 90% on both; {loaded} of {len(paths)} load")
    sys.exit(passed < 4 or loaded < len(paths))


if __name__ == "__main__":
    main()
