"""A parsed page cut down to its text and the elements around it. Nothing is fetched or run."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelwright.files.markup import check_html_depth, hiding_classes, is_for_screen_readers, is_hidden

_NOT_CONTENT = frozenset(
    {"head", "script", "style", "template", "noscript", "select", "datalist", "textarea", "svg", "iframe"}
)
_FURNITURE = frozenset({"nav", "header", "footer", "aside"})
_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "mark", "span", "font", "sup", "sub", "wbr"})
_STRUCK_OUT = re.compile(
    r"line-through|strike|(old|was|compare(-at)?)[-_]*price|price[-_]+(old|was|compare)", re.IGNORECASE
)
_AMOUNT = re.compile(r"\d(?:[\d.,]|\s\d{3})*")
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
    #: The depth of the innermost element around it that a browser does not show; 0 if there is none.
    hidden_at: int = 0
    #: The innermost element around it that only screen readers are given.
    spoken_in: "Node | None" = None
    is_struck_out: bool = False
    source: LexborNode | None = None
    children: list["Node"] = field(default_factory=list)

    @property
    def is_aside(self) -> bool:
        """Only some records have such a text, and they are no other kind of record for that."""
        return self.is_struck_out or bool(self.spoken_in)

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
        self._hiding = hiding_classes(self.document)
        self.texts: list[Node] = []
        self.elements: list[Node] = []
        self._paths: dict[tuple[str, str], str] = {}
        if self.document.body:
            self._add_element(self.document.body, Node("html", None, "/html", 0))

    def _add_element(self, source: LexborNode, parent: Node) -> None:
        tag, attributes = source.tag or "", source.attributes
        # An ins only marks a price as the new one, and so leaves it in the place that others have.
        path = parent.path if tag == "ins" else f"{parent.path}/{tag}"
        path = self._paths.setdefault((parent.path, tag), path)
        node = self._attach(Node(tag, parent, path, len(self.texts), source=source), parent)
        node.classes = tuple(filter(_PLAIN_CLASS.fullmatch, (attributes.get("class") or "").split()))
        node.in_link |= tag == "a"
        if tag != "body" and is_hidden(source, self._hiding):
            node.hidden_at = node.depth
        if is_for_screen_readers(source):
            node.spoken_in = node
        node.in_furniture |= tag in _FURNITURE or bool(node.hidden_at)
        node.is_struck_out |= _is_struck_out(source)
        self.elements.append(node)
        if node.depth >= _MAX_DEPTH or (tag == "a" and self._is_one_phrase(source)):
            self._add_text(source.text(), node)
        else:
            self._add_children(source, node)
        node.end = len(self.texts)

    def _add_children(self, source: LexborNode, node: Node) -> None:
        pending = ""  # A comment, or a hidden element, may cut one text in two.
        for child in source.iter(include_text=True):
            if child.is_text_node:
                pending += child.text_content or ""
            elif child.is_element_node and child.tag not in _NOT_CONTENT:
                if pending.strip() and child.tag in _EMPHASIS and self._is_unseen(child):
                    continue
                self._add_text(pending, node)
                pending = ""
                self._add_element(child, node)
        self._add_text(pending, node)

    def _is_unseen(self, element: LexborNode) -> bool:
        return is_hidden(element, self._hiding) or is_for_screen_readers(element)

    def _is_one_phrase(self, link: LexborNode) -> bool:
        """Words of its own and only emphasis inside: a title in which the search term is marked."""
        inner = [child for child in link.iter() if child.is_element_node]
        if not link.text(deep=False, strip=True) or any(child.tag not in _EMPHASIS for child in inner):
            return False
        return not any(
            self._is_unseen(each) or _is_struck_out(each) or (each.tag == "sup" and each.text().isdecimal())
            for child in inner
            for each in child.traverse()
        )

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
        node.hidden_at, node.spoken_in = parent.hidden_at, parent.spoken_in
        node.is_struck_out = parent.is_struck_out
        parent.children.append(node)
        return node


def _is_struck_out(element: LexborNode) -> bool:
    attributes = element.attributes
    if element.tag in {"del", "s", "strike"} or attributes.get("data-a-strike") == "true":
        return True
    # On a larger element, such a class says only that there is an old price somewhere inside.
    is_marked = _STRUCK_OUT.search(f"{attributes.get('class')} {attributes.get('style')}")
    return bool(is_marked) and len(_AMOUNT.findall(element.text())) == 1
