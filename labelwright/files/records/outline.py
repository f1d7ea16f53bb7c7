"""A parsed page cut down to its text and the elements around it. Nothing is fetched or run."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelwright.files.markup import check_html_depth

_NOT_CONTENT = frozenset(
    {"head", "script", "style", "template", "noscript", "select", "datalist", "textarea", "svg", "iframe"}
)
_FURNITURE = frozenset({"nav", "header", "footer", "aside"})
_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark", "span", "font", "sup", "sub", "wbr"})
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PLAIN_CLASS = re.compile(r"[A-Za-z][A-Za-z_-]*")
_CONTROLS = dict.fromkeys([*range(32), 0x7F], " ") | dict.fromkeys([0xAD, 0x200B, 0xFEFF])
# Deeper elements are read as plain text, which keeps the work in step with the page's size.
_MAX_DEPTH = 120


@dataclass(eq=False, slots=True)
class Node:
    """An element, or a piece of text (whose tag is empty). It holds `Outline.texts[start:end]`."""

    tag: str
    parent: "Node | None"
    path: str
    start: int
    end: int = 0
    depth: int = 0
    position: int = 0
    text: str = ""
    classes: tuple[str, ...] = ()
    in_link: bool = False
    in_furniture: bool = False
    source: LexborNode | None = None
    children: list["Node"] = field(default_factory=list)

    def ancestor(self, depth: int) -> "Node":
        node = self
        while node.parent and node.depth > depth:
            node = node.parent
        return node

    def attribute(self, name: str) -> str:
        return (self.source.attributes.get(name) or "").strip() if self.source else ""


class Outline:
    def __init__(self, html: str) -> None:
        check_html_depth(html)
        self.document = LexborHTMLParser(html)
        self.texts: list[Node] = []
        self.elements: list[Node] = []
        self._paths: dict[tuple[str, str], str] = {}
        if self.document.body:
            self._add_element(self.document.body, Node("html", None, "/html", 0))

    def _add_element(self, source: LexborNode, parent: Node) -> None:
        tag, attributes = source.tag or "", source.attributes
        path = self._paths.setdefault((parent.path, tag), f"{parent.path}/{tag}")
        node = self._attach(Node(tag, parent, path, len(self.texts), source=source), parent)
        node.classes = tuple(filter(_PLAIN_CLASS.fullmatch, (attributes.get("class") or "").split()))
        node.in_link |= tag == "a"
        node.in_furniture |= (
            tag in _FURNITURE or "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style") or ""))
        )
        self.elements.append(node)
        if node.depth >= _MAX_DEPTH or (tag == "a" and _is_one_phrase(source)):
            self._add_text(source.text(), node)
        else:
            self._add_children(source, node)
        node.end = len(self.texts)

    def _add_children(self, source: LexborNode, node: Node) -> None:
        pending = ""  # A comment may cut one text in two.
        for child in source.iter(include_text=True):
            if child.is_text_node:
                pending += child.text_content or ""
            elif child.is_element_node and child.tag not in _NOT_CONTENT:
                self._add_text(pending, node)
                pending = ""
                self._add_element(child, node)
        self._add_text(pending, node)

    def _add_text(self, raw: str, parent: Node) -> None:
        if raw and (text := " ".join(raw.translate(_CONTROLS).split())):
            start = len(self.texts)
            self.texts.append(
                self._attach(Node("", parent, parent.path, start, start + 1, text=text), parent)
            )

    @staticmethod
    def _attach(node: Node, parent: Node) -> Node:
        node.depth, node.position = parent.depth + 1, len(parent.children)
        node.in_link, node.in_furniture = parent.in_link, parent.in_furniture
        parent.children.append(node)
        return node


def _is_one_phrase(link: LexborNode) -> bool:
    """A link with words of its own and only emphasis inside: a title in which the search term is marked."""
    return bool(link.text(deep=False, strip=True)) and all(
        child.tag in _EMPHASIS for child in link.iter() if child.is_element_node
    )
