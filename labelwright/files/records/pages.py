"""The records of a saved result page."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from labelwright.files.errors import UnreadableFile
from labelwright.files.records.lists import Region, find_list, with_following_siblings
from labelwright.files.records.outline import Node, Outline
from labelwright.files.records.pieces import join_amounts, split_alike
from labelwright.files.records.types import STRUCK_OUT, Element
from labelwright.translation import gettext as _

_ADDRESSES = {"a": "href", "img": "src"}


class PageList(NamedTuple):
    records: list[tuple[Element, ...]]
    selector: str
    """A CSS selector for the first element of each record; empty if no simple one picks just those."""


def read_page(html: str, selector: str = "") -> PageList:
    """Finds the page's list, unless `selector` says which elements are its records."""
    page = Outline(html)
    regions = _select(page, selector) if selector else find_list(page)
    if not regions:
        raise UnreadableFile(
            _(
                "No list of records was found on this page. If it has one, give a CSS selector for a "
                "record, such as li.product. If scripts draw the list, save the page from the browser "
                "once it shows."
            )
        )
    regions = _without_hidden_copies(page, regions)
    names = _header_names(page, regions[0].root)
    records = split_alike([_texts(page, region, names) for region in regions])
    return PageList(
        [(*texts, *addresses) for texts, addresses in zip(records, _addresses(regions), strict=True)],
        selector or _describe(page, [region.root for region in regions]),
    )


def _select(page: Outline, selector: str) -> list[Region]:
    try:
        chosen = {node.mem_id for node in page.document.css(selector)}
    except SelectolaxError as error:
        raise UnreadableFile(
            _("“%(selector)s” is not a CSS selector. One looks like li.product.") % {"selector": selector}
        ) from error
    roots: list[Node] = []
    for node in page.elements:
        inside_another = bool(roots) and node.start < roots[-1].end
        if node.source and node.source.mem_id in chosen and node.end > node.start and not inside_another:
            roots.append(node)
    if not roots:
        raise UnreadableFile(
            _("The selector “%(selector)s” matches nothing with text on this page.") % {"selector": selector}
        )
    return with_following_siblings(page, roots)


def _without_hidden_copies(page: Outline, regions: list[Region]) -> list[Region]:
    """A hidden record may wait behind "Show more". It may also be a script's template, or a second copy."""
    texts = {region: tuple(text.text for text in _shown(page, region)) for region in regions}
    seen = {texts[region] for region in regions if not region.root.hidden_at}
    return [
        region
        for region in regions
        if not region.root.hidden_at or not (texts[region] in seen or "{{" in "".join(texts[region]))
    ] or regions


def _shown(page: Outline, region: Region) -> list[Node]:
    """Words for screen readers repeat what stands beside them, unless that is a picture."""
    texts = [
        text for text in page.texts[region.start : region.end] if text.hidden_at <= region.root.hidden_at
    ]
    beside_text = {holder for text in texts if not text.spoken_in for holder in _holders(text, region.root)}
    return [text for text in texts if not text.spoken_in or text.spoken_in.parent not in beside_text]


def _texts(page: Outline, region: Region, names: list[str]) -> list[Element]:
    """A price that is struck out goes last, so that the one to pay is where it is in the other records."""
    current, struck_out = [], []
    for is_struck_out, run in groupby(_shown(page, region), key=lambda text: text.is_struck_out):
        elements = []
        for text in run:
            holders = _holders(text, region.root)
            elements.append(
                Element(text.text, path=_path(holders, region.root), key=_key(holders, region.root, names))
            )
        for element in join_amounts(elements):
            if is_struck_out and any(map(str.isdigit, element.text)):
                struck_out.append(element._replace(key=STRUCK_OUT))
            else:
                current.append(element)
    return current + struck_out


def _holders(node: Node, root: Node) -> list[Node]:
    """The elements from the record's level down to `node`."""
    chain = []
    while node.parent and node.depth >= root.depth:
        if node.tag:
            chain.append(node)
        node = node.parent
    return chain[::-1]


def _path(holders: list[Node], root: Node) -> str:
    """Inside a record a class tells a price from a list price; on the record itself it says odd or even."""
    holders = [node for node in holders if node.tag != "ins"]
    steps = [node.tag if node is root else ".".join([node.tag, *node.classes[:1]]) for node in holders]
    return "/".join([root.parent.path if root.parent else "", *steps])


def _key(holders: list[Node], root: Node, names: list[str]) -> str:
    if len(holders) > 1 and holders[0] is root and len(names) == len(root.children):
        return names[holders[1].position]
    return next(filter(None, (node.attribute("itemprop") for node in reversed(holders[1:]))), "")


def _header_names(page: Outline, row: Node) -> list[str]:
    """The column headings, where the records are the rows of a table that has them."""
    if row.tag != "tr":
        return []
    table = row.ancestor(row.depth - 2)
    for header in (each for section in table.children for each in section.children):
        if header.children and all(cell.tag == "th" for cell in header.children):
            return [
                " ".join(text.text for text in _shown(page, Region(c, c.start, c.end)))
                for c in header.children
            ]
    return []


def _addresses(regions: list[Region]) -> list[list[Element]]:
    """Each record's own link and picture, as text: the first of each that differs from record to record."""
    found = [dict(reversed(list(_addresses_in(region.root)))) for region in regions]
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for addresses in found:
        for place, address in reversed(addresses.items()):
            values[place].add(address)
    chosen: dict[str, tuple[str, str]] = {}
    for place, distinct in values.items():
        if len(distinct) > max(1, len(regions) / 2):
            chosen.setdefault(place[0], place)
    return [
        [Element(addresses[place], path=place[1]) for place in chosen.values() if place in addresses]
        for addresses in found
    ]


def _addresses_in(node: Node) -> Iterator[tuple[tuple[str, str], str]]:
    if node.tag in _ADDRESSES:
        address = "".join(node.attribute(_ADDRESSES[node.tag]).splitlines())
        if address and not address.lower().startswith(("#", "javascript:", "data:")):
            yield (node.tag, f"{node.path}/@{_ADDRESSES[node.tag]}"), address
    for child in node.children:
        yield from _addresses_in(child)


def _describe(page: Outline, roots: list[Node]) -> str:
    wanted = {root.source.mem_id for root in roots if root.source}
    for selector in _selectors(page, roots):
        try:
            if {node.mem_id for node in page.document.css(selector)} == wanted:
                return selector
        except SelectolaxError:  # A tag such as o:p is no CSS name.
            continue
    return ""


def _selectors(page: Outline, roots: list[Node]) -> Iterator[str]:
    """Simplest first."""
    first = roots[0]
    counts = Counter(name for root in roots for name in root.classes)
    shared = [name for name, count in counts.items() if count == len(roots)]
    own = [*(f"{first.tag}.{name}" for name in shared[:3]), first.tag]
    above = [first.ancestor(first.depth - up) for up in (3, 2, 1)]
    steps = [".".join([node.tag, *node.classes[:1]]) for node in above]
    chains = [" > ".join([*steps[start:], tag]) for start in (3, 2, 1, 0) for tag in own]
    yield from chains
    inner = {text.path.removeprefix(first.path) for text in page.texts[first.start : first.end]} - {""}
    for path in sorted(inner, key=lambda path: (-len(path), path))[:3]:
        yield from (f"{chain}:has({path.replace('/', ' > ').strip()})" for chain in (own[0], chains[-1]))
