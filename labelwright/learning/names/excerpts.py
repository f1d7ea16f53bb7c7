"""Short pieces of cells for the language model to read. Its time goes by the token."""

from collections.abc import Callable, Iterable, Iterator

from labelwright.learning.names import text

_VALUE_TOKENS = 10


class Cutter:
    def __init__(self, encode: Callable[[str], list[int]]) -> None:
        self._encode = encode

    def length(self, piece: str) -> int:
        return len(self._encode(f" {piece}"))

    def cut(self, cell: str, tokens: int) -> str:
        piece = (cell.replace("_", " ").strip() or cell)[: 8 * tokens]
        while len(piece) > 1 and self.length(piece) > tokens:
            piece = text.clip(piece, len(piece) - 1)
        return piece

    def lists(self, values: Iterable[str], most_values: int, most_tokens: int) -> Iterator[str]:
        """The distinct values, a few at a time, with commas between them."""
        seen: set[str] = set()
        group: list[str] = []
        spent = 0
        for value in (self.cut(value, _VALUE_TOKENS) for value in values):
            if value in seen:
                continue
            seen.add(value)
            spent += (cost := self.length(value) + 1)
            if len(group) == most_values or (spent > most_tokens and len(group) > 1):
                yield ", ".join(group)
                group, spent = [], cost
            group.append(value)
        yield ", ".join(group)
