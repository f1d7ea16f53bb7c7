"""Finds the list of records on a page.

Any kind of element that recurs may occur once in each record. Each kind thus proposes a list: grow every
occurrence to the largest element that holds no other, and add the siblings that regularly follow it.
The proposal whose members share the most fields, with the most varied text, wins.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean, median
from typing import NamedTuple

from labelwright.files.records.outline import Node, Outline

_FILTER_COUNT = re.compile(r"[(\[][\d,. ]+[)\]]")
_FEWEST_RECORDS = 2
_MOST_PROPOSALS = 300
_SAMPLE = 200
_MOST_SIBLINGS = 60
_USUAL = 0.5
"""The share of the records that must have a field for it to be part of their layout."""
_NEARLY_ALL = 0.8
_DISCOUNT = 0.25
"""What is left of a text's worth if it is a caption, page furniture, or a second of its kind in a record."""


class Region(NamedTuple):
    """One record: its first element, and the run of `Outline.texts` that it covers."""

    root: Node
    start: int
    end: int


def find_list(page: Outline) -> list[Region]:
    """The page's main list in page order, or nothing if it has none."""
    proposals = sorted(set(_proposals(page)), key=_reach)[:_MOST_PROPOSALS]
    best = max(proposals, key=lambda roots: _estimate(page, roots), default=())
    if not best or _estimate(page, best) <= 0:
        return []
    return _alike(page, with_following_siblings(page, best))


def with_following_siblings(page: Outline, roots: Sequence[Node]) -> list[Region]:
    """A record may run on after its first element, as a dt does into its dd, or one table row into two."""
    root_set = set(roots)
    tails = [_siblings_after(root, root_set) for root in roots]
    kinds = [[_kinds_in(page, sibling) for sibling in tail] for tail in tails]
    counts = Counter(kind for tail in kinds for kind in set().union(*tail))
    usual = {kind for kind, count in counts.items() if count > max(1, _USUAL * len(roots))}
    longest = max((len(tail) for tail in tails[:-1]), default=0)
    regions = []
    for root, tail, tail_kinds in zip(roots, tails, kinds, strict=True):
        end = root.end
        for sibling, found in zip(tail[:longest], tail_kinds, strict=False):
            if found & usual:
                end = sibling.end
        regions.append(Region(root, root.start, end))
    return regions


def _siblings_after(root: Node, roots: set[Node]) -> list[Node]:
    siblings = []
    after = root.position + 1
    for sibling in root.parent.children[after : after + _MOST_SIBLINGS] if root.parent else []:
        if sibling in roots:
            break
        if sibling.end > sibling.start:
            siblings.append(sibling)
    return siblings


def _kinds_in(page: Outline, node: Node) -> set[str]:
    return {text.path for text in page.texts[node.start : min(node.end, node.start + _SAMPLE)]}


def _proposals(page: Outline) -> Iterator[tuple[Node, ...]]:
    kinds: dict[tuple[str, int, str], list[Node]] = defaultdict(list)
    for node in page.elements:
        if (node.end > node.start or node.tag in {"img", "input", "hr"}) and not node.is_aside:
            for name in {"", *node.classes}:
                kinds[node.path, node.depth, name].append(node)
    for anchors in kinds.values():
        if len(anchors) >= _FEWEST_RECORDS:
            depths = Counter(_parting_depth(*pair) for pair in pairwise(anchors))
            for depth, _ in depths.most_common(2):
                yield tuple(dict.fromkeys(anchor.ancestor(depth) for anchor in anchors))


def _parting_depth(one: Node, other: Node) -> int:
    """The depth at which the ancestors of two equally deep nodes are siblings."""
    while one.parent and other.parent and one.parent is not other.parent:
        one, other = one.parent, other.parent
    return one.depth


def _reach(roots: tuple[Node, ...]) -> tuple[int, ...]:
    """Orders proposals widest first, and the same way on every run."""
    return -sum(root.end - root.start + 1 for root in roots), roots[0].start, roots[0].depth, roots[-1].end


def _estimate(page: Outline, roots: Sequence[Node]) -> float:
    sample = roots[:_SAMPLE]
    return _worth(page, _alike(page, with_following_siblings(page, sample))) * len(roots) / len(sample)


def _alike(page: Outline, regions: list[Region]) -> list[Region]:
    """Without the headings, pagers and adverts that stand among the records."""
    layouts = [_layout(page.texts[start:end]) for _, start, end in regions]
    counts = Counter(mark for layout in layouts for mark in layout)
    essential = {mark for mark, count in counts.items() if count >= _NEARLY_ALL * len(regions)}
    essential = essential or {mark for mark, count in counts.items() if count >= _USUAL * len(regions)}
    fewest_texts = 2 if median(end - start for _, start, end in regions) > 2 else 1
    return [
        region
        for region, layout in zip(regions, layouts, strict=True)
        if region.end - region.start >= fewest_texts and len(layout & essential) >= _USUAL * len(essential)
    ]


def _layout(texts: list[Node]) -> set[tuple[str, object]]:
    """What records have in common: so many texts at a path, amounts there, the same captions there."""
    texts = [text for text in texts if not text.is_aside]
    paths = [text.path for text in texts]
    return {
        *_numbered(paths),
        *((text.path, text.text) for text in texts),
        *((text.path, shape) for text in texts if (shape := _shape(text.text))),
    }


def _numbered(kinds: list[str]) -> Iterator[tuple[str, int]]:
    seen: dict[str, int] = {}
    for kind in kinds:
        seen[kind] = seen.get(kind, 0) + 1
        yield kind, seen[kind]


def _worth(page: Outline, regions: list[Region]) -> float:
    records = [[text for text in page.texts[start:end] if _is_field(text)] for _, start, end in regions]
    if len(records) < _FEWEST_RECORDS or median(map(len, records)) < 2:
        return 0
    fields: dict[tuple[str, int], list[Node]] = defaultdict(list)
    for record in records:
        kinds = [text.path + _shape(text.text) for text in record]
        for field, text in zip(_numbered(kinds), record, strict=True):
            fields[field].append(text)
    shared = [texts for texts in fields.values() if len(texts) > _USUAL * len(records)]
    if len(shared) < 2 or _is_menu(shared):
        return 0
    worth = sum(_field_worth(texts, len(records), again=nth > 1) for (_, nth), texts in fields.items())
    return worth * (1 - 1 / len(records)) ** 2 * (1 - 1 / len(shared))


def _is_field(text: Node) -> bool:
    """A count in brackets is not: a name with one is a search filter, and those outnumber the records."""
    return has_content(text.text) and not text.is_aside and not _FILTER_COUNT.fullmatch(text.text)


def _is_menu(fields: list[list[Node]]) -> bool:
    """Nothing but links of a kind or two, with no amounts."""
    examples = [texts[0] for texts in fields]
    return len({text.path for text in examples}) <= 2 and all(
        text.in_link and not _shape(text.text) for text in examples
    )


def _field_worth(texts: list[Node], records: int, *, again: bool) -> float:
    variety = len({text.text for text in texts}) / len(texts)
    size = mean(math.log1p(len(text.text)) * (_DISCOUNT if text.in_furniture else 1) for text in texts)
    regularity = (len(texts) / records) ** 2
    return (len(texts) - 1) * size * regularity * max(variety, _DISCOUNT) * (_DISCOUNT if again else 1)


def _shape(text: str) -> str:
    """Tells amounts from words, so that a row's cells are not taken for records of their own."""
    start = text[:20]
    return "#" if 4 * sum(map(str.isdigit, start)) >= len(start) else ""


def has_content(text: str) -> bool:
    return any(map(str.isalnum, text))
